import type { CostRecord } from '../../operations/cost/record-cost';
import type { Audit } from '../../operations/evidence/audit';
import type { DryRun } from '../../operations/run/dry-run';
import type { ProjectRun } from '../../operations/run/results';
import type { CommandResult, Section } from '../command';
import { auditSections } from './audit-sections';

/** What was asked for after a run. A failure there must not hide how the run went. */
export interface FollowUps {
  cost_evidence?: readonly CostRecord[];
  audit?: Audit;
  errors?: string[];
}

const STEP_COLUMNS = [
  'name',
  'status',
  'rows_read',
  'rows_written',
  'rows_quarantined',
  'quality_status',
  'skip_reason',
];

export function runResult(project: string, run: ProjectRun, after: FollowUps = {}): CommandResult {
  const errors = run.steps.flatMap((step) => (step.error_message ? `${step.name}: ${step.error_message}` : []));
  const sections: (Section | false | undefined)[] = [
    {
      rows: run.steps,
      columns: run.steps.every((step) => step.job_started) ? STEP_COLUMNS : [...STEP_COLUMNS, 'job_started'],
    },
    run.acceptance.length > 0 && { title: 'Acceptance', rows: run.acceptance },
    errors.length > 0 && { title: 'Errors', lines: errors },
    after.cost_evidence && costSection(after.cost_evidence),
    ...(after.audit ? auditSections(after.audit) : []),
    { lines: [`${project}: ${run.status}`] },
  ];
  return {
    json: { project, ...run, ...after },
    sections: sections.filter((section): section is Section => Boolean(section)),
    failed: run.status !== 'SUCCESS' || after.audit?.status === 'FAIL' || after.errors !== undefined,
  };
}

export function costSection(records: readonly CostRecord[]): Section {
  const fresh = records.filter(({ status }) => status !== 'ALREADY_RECORDED');
  return { title: 'Cost', lines: [`Runs already recorded: ${records.length - fresh.length}`], rows: fresh };
}

export function dryRunResult(run: DryRun): CommandResult {
  const columns = ['name', 'planning_status', 'job_name', 'depends_on', 'max_cost_usd'];
  const ceiling = `Cost ceiling of the Glue jobs: ${run.cost_ceiling_usd} USD, at ${run.dpu_hour_usd} USD a DPU-hour.`;
  return { json: run, sections: [{ rows: run.steps, columns }, { lines: [ceiling, 'Nothing was run.'] }] };
}
