import type { ProjectOptions } from './project';
import type { BackendOptions } from './with-backend';

export interface RunProjectOptions extends ProjectOptions, BackendOptions {
  readonly step?: string[];
  readonly acceptExpectedFailures?: boolean;
  readonly force?: boolean;
  readonly direct?: boolean;
  readonly wait?: boolean;
  readonly resume?: string;
  readonly recordCostEvidence?: boolean;
  readonly auditEvidence?: boolean;
  readonly dryRun?: boolean;
  readonly summaryOnly?: boolean;
  readonly maxEstimatedCostUsd?: number;
  readonly dpuHourUsd?: number;
}
