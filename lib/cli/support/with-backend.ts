import type { ProjectPlan } from '../../plan/project-plan';
import type { AwsOptions, CommandContext, LocalOptions } from '../command';
import type { Backend } from './backend';
import { withLocal } from './local';

export type BackendOptions = AwsOptions & LocalOptions & { readonly database?: string };

/** Opens local Spark or AWS, as `--local` says, and closes it after `work`. */
export function withBackend<T>(
  options: BackendOptions,
  context: CommandContext,
  { plan, writes }: { readonly plan?: ProjectPlan; readonly writes?: boolean },
  work: (backend: Backend) => Promise<T>,
): Promise<T> {
  if (options.local) return withLocal(options, context, { plan, steps: writes ? [] : undefined }, work);
  // Loaded here, so that a local command loads no AWS SDK.
  const { withAws }: typeof import('./aws') = require('./aws');
  return withAws(options, context, plan, work);
}
