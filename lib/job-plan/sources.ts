import type { FileSourcePlan } from './files';
import type { HttpFilePlan, RestPlan } from './http';
import type { IncrementalPlan } from './incremental';
import type { JdbcPlan } from './jdbc';
import type { KafkaPlan } from './kafka';

export interface QueryPlan {
  readonly kind: 'query';
  readonly sql: string;
  readonly incremental?: IncrementalPlan;
}

/** `spark.read.format(format).options(options).load(path)`, and nothing more. */
export interface PassThroughPlan {
  readonly kind: 'pass_through';
  readonly format: string;
  readonly path: string;
  readonly options: Readonly<Record<string, string>>;
}

/** The part of a JobPlan that the runner's reader of that `kind` takes. */
export type SourcePlan = FileSourcePlan | QueryPlan | JdbcPlan | RestPlan | HttpFilePlan | KafkaPlan | PassThroughPlan;
