import type { BackfillPlan } from './backfill';
import type { ChangePlan } from './changes';
import type { EvidencePlan } from './evidence';
import type { DeduplicationPlan } from './ordering';
import type { PreparationStep } from './preparation';
import type { QualityPlan } from './quality';
import type { PrivacyPlan, RepairPlan } from './repair';
import type { SourcePlan } from './sources';
import type { LocatedTable, TargetPlan } from './tables';
import type { WatermarkPlan } from './watermark';
import type { WritePlan } from './write';

/** The version of this layout. The runner refuses a plan of any other. */
export const JOB_PLAN_FORMAT = 1;

export interface ProgressPlan {
  /** The folder for staged commits, progress included. */
  readonly location: string;
  /** Whether the source is given its progress, and has it stored. */
  readonly source: boolean;
  /** The watermark of a database or an API, which applies before preparation. */
  readonly sourceWatermark?: WatermarkPlan;
  /** `watermark_columns`, which applies after it. */
  readonly watermarkColumns: readonly string[];
  readonly watermark?: WatermarkPlan;
  /** Stored progress counts only while this text stays the same. */
  readonly generation: string;
  /** Where to start when there is no progress. */
  readonly startAfter?: string;
  /** Whether what a run loads depends on the stored state, so that losing it must stop the run. */
  readonly matters: boolean;
  /** Whether a table with rows and no progress must stop the run, which would load them again. */
  readonly guardsAdoption: boolean;
  /** Whether the source may find progress that another tool left, so that only it can tell that there is none. */
  readonly adoptsProgress: boolean;
  /** For a contract without progress: hash the batch, to know it again if its run dies after the commit. */
  readonly fingerprint: boolean;
}

export interface RunPlan {
  readonly dryRun: boolean;
  readonly attempts: number;
  readonly backoffSeconds: number;
  readonly idempotency?: { readonly key: string; readonly onRepeat: 'run' | 'skip' | 'fail' };
  /** Windows that are loaded once each. Regular loading starts with the run after the last of them. */
  readonly backfill?: BackfillPlan;
}

/** Everything that the runner needs for one contract. Byte-stable: it depends on nothing but the contract's meaning. */
export interface JobPlan {
  readonly format: typeof JOB_PLAN_FORMAT;
  readonly job: string;
  /** Session settings that results depend on, applied by the runner so that every engine agrees. */
  readonly spark: Readonly<Record<string, string>>;
  readonly source: SourcePlan;
  readonly preparation: readonly PreparationStep[];
  readonly deduplicate?: DeduplicationPlan;
  readonly quality: QualityPlan;
  readonly write: WritePlan;
  readonly target: TargetPlan;
  readonly progress: ProgressPlan;
  readonly run: RunPlan;
  readonly changes: ChangePlan;
  readonly repair: RepairPlan;
  readonly privacy?: PrivacyPlan;
  readonly evidence: EvidencePlan;
}

/** What the upkeep job runs. */
export interface MaintenancePlan {
  readonly format: typeof JOB_PLAN_FORMAT;
  readonly kind: 'maintenance';
  readonly snapshotDays?: number;
  readonly tables: readonly LocatedTable[];
}

/** The bytes that `cdk synth` ships and a local run executes. */
export function serializeJobPlan(plan: Pick<JobPlan, 'format'>): string {
  return `${JSON.stringify(plan, null, 2)}\n`;
}
