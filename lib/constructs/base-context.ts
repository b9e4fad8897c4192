import type { FindingKind, ProjectPlan } from '../plan/project-plan';
import type { DeployValues } from './deploy-values';

/** What the parts of one project share before any resource exists. */
export interface BaseContext {
  readonly plan: ProjectPlan;
  readonly values: DeployValues;

  /** Puts tokens in place of the `{{ deploy:NAME }}` placeholders in a string, or in the strings of plain data. */
  fill<T>(data: T): T;
  /** Raises a finding. A blocker stops synthesis. */
  report(kind: FindingKind, message: string, fix: string): void;
  /** Publishes a text as an asset, and returns its `s3://` URL. */
  publish(name: string, text: string, extension: string): string;
}

/** The part of the context that only raises findings. */
export type Reporter = Pick<BaseContext, 'report'>;
