import type { PreparationStep, SourcePlan } from '../../job-plan';
import type { AccessNeeds } from '../project-plan';

/** What planning a contract's `source` yields. */
export interface PlannedSource {
  readonly plan: SourcePlan;
  /** Steps that run before the contract's own, such as the casts of `read.schema`. */
  readonly preparation?: readonly PreparationStep[];
  /** Tables are recorded through the context, and secrets are found in the plan, so neither is listed here. */
  readonly access?: Partial<Pick<AccessNeeds, 'readPaths' | 'statements'>>;
  /** Whether a run reads only what is new since the last one. */
  readonly incremental: boolean;
  /** The column that the source's own watermark follows. */
  readonly watermark?: { readonly column: string; readonly descending: boolean };
  /** Set when the contract says where progress is kept, as `checkpoint_location` does. */
  readonly stateLocation?: string;
  /** Whether each batch gets a row in `ctrl_ingestion_streams`. */
  readonly stream?: boolean;
  /** The source's path, URL, table or topic, without credentials, for evidence and lineage. */
  readonly address?: string;
}
