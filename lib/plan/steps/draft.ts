import type { Contract, Environment, FieldPath, LoadedStep, Located } from '../../contract';
import { withSharedSettings } from '../environment/shared-settings';
import { type Report, reporter } from '../findings/report';
import type { AcceptancePlan, Finding, StepJob } from '../project-plan';
import { type Placement, placeContract } from '../tables/placement';

/** A step while it is planned. Each stage adds to it. */
export interface Draft {
  readonly step: LoadedStep;
  readonly findings: Finding[];
  /** Absent when the contract could not be loaded. */
  readonly placed?: PlacedContract;
  /** Literal credentials, which no finding may quote. */
  readonly credentials: string[];
  /** The steps whose tables it reads, and the field that reads each. */
  readsFrom: ReadonlyMap<string, FieldPath>;
  job?: StepJob;
  shared?: { readonly name: string; readonly jobName: string };
  acceptance?: AcceptancePlan;
}

export interface PlacedContract {
  /** With the environment's settings under `extensions.aws`. */
  readonly contract: Contract;
  readonly placement: Placement;
  readonly report: Report;
}

export function draftStep(step: LoadedStep, environment: Located<Environment>): Draft {
  const draft: Draft = { step, findings: [...step.problems], credentials: [], readsFrom: new Map() };
  if (!step.contract) return draft;
  const merged = withSharedSettings(step.contract, environment);
  const report = reporter(draft.findings, merged);
  const placement = placeContract(merged.value, environment.value, report);
  return { ...draft, placed: { contract: merged.value, placement, report } };
}
