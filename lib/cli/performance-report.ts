import { type PerformanceOptions, performanceReport } from '../operations/cost/performance-report';
import type { CommandContext, CommandResult } from './command';
import { type ProjectOptions, plannedProject } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

type Options = ProjectOptions & BackendOptions & PerformanceOptions & { readonly step?: string[] };

const COLUMNS = [
  'started_at',
  'status',
  'duration_seconds',
  'glue_dpu_seconds',
  'rows_read',
  'rows_written',
  'rows_quarantined',
];

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const plan = plannedProject(options);
  const report = await withBackend(options, context, { plan }, ({ store }) =>
    performanceReport(plan, store, { ...options, steps: options.step }),
  );
  const sections = report.steps.map((step) => ({
    title: `${step.name}: ${step.mode}, Glue ${step.glue_version}, ${step.number_of_workers} x ${step.worker_type}`,
    rows: step.runs,
    columns: COLUMNS,
  }));
  return { json: report, sections };
}
