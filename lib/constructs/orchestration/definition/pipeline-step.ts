import type { EvidenceDatabase } from '../../../plan/policy';
import type { AcceptancePlan, StepPlan } from '../../../plan/project-plan';
import { quote } from './asl';

/** Where a verdict is recorded, and under which `target_table`. */
export interface VerdictRecord extends EvidenceDatabase {
  readonly targetTable: string;
}

/** All that a definition knows of a step. Little of it comes from the contract, so most edits leave it alone. */
export interface PipelineStep extends Pick<StepPlan, 'name' | 'dependsOn' | 'expectedResult' | 'sharedJob'> {
  /** The Glue job, which other steps may share. */
  readonly jobName: string;
  /** What the step's run ids begin with. */
  readonly id: string;
  readonly evidence: EvidenceDatabase;
  /** How often Glue itself starts a failed run again. */
  readonly glueRetries: number;
  readonly acceptance?: AcceptancePlan & { readonly record: VerdictRecord };
}

/** The step's own run if it was skipped or its shared job told how it ended, and otherwise Glue's run of the job. */
export function runOf({ id, sharedJob }: PipelineStep): string {
  return `[$lookup($states.input.runs,${quote(id)}),$states.input.${sharedJob === undefined ? 'run' : 'job'}][0]`;
}
