import type { EvidenceDatabase } from '../../../plan/policy';
import type { AcceptancePlan, StepPlan } from '../../../plan/project-plan';

/** Where a verdict is recorded, and under which `target_table`. */
export interface VerdictRecord extends EvidenceDatabase {
  readonly targetTable: string;
}

/** All that a definition knows of a step. Little of it comes from the contract, so most edits leave it alone. */
export interface PipelineStep extends Pick<StepPlan, 'name' | 'dependsOn' | 'expectedResult'> {
  readonly jobName: string;
  /** How often Glue itself starts a failed run again. */
  readonly glueRetries: number;
  readonly acceptance?: AcceptancePlan & { readonly record: VerdictRecord };
}
