import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AcceptanceVerdict, VIOLATED } from '../../plan/pipeline/execution';
import type { AcceptancePlan } from '../../plan/project-plan';
import type { EvidenceStore } from '../evidence/evidence-store';
import { QueryError, type Row, type SqlEngine } from '../evidence/sql-engine';
import { type JobStep, type Progress, targetTable } from '../steps';

/**
 * Probes until `zeroWindow` consecutive probes say that nothing is pending, or the attempts run out.
 * Throws at once on an error that no later probe would get past.
 */
export async function probeAcceptance(
  task: string,
  acceptance: AcceptancePlan,
  engine: SqlEngine,
  onProgress?: Progress,
): Promise<AcceptanceVerdict> {
  const sql = engine.dialect.name === 'spark' ? acceptance.sparkSql : acceptance.sql;
  let zeros = 0;
  for (let attempts = 1; ; attempts++) {
    const report = (seen: string) => onProgress?.(`${task}: probe ${attempts} of ${acceptance.maxAttempts}: ${seen}`);
    let pending: number | null = null;
    try {
      pending = pendingCount(await engine.query(sql, { maxRows: 2 }));
      report(pending === null ? 'the query did not give one number' : `${pending} pending`);
    } catch (error) {
      if (!(error instanceof QueryError && error.passing)) throw error;
      report(error.message);
    }
    zeros = pending === 0 ? zeros + 1 : 0;
    const passed = zeros >= acceptance.zeroWindow;
    if (passed || attempts >= acceptance.maxAttempts) {
      return {
        task_key: task,
        status: passed ? 'PASS' : VIOLATED,
        windows_observed: zeros,
        attempts,
        last_pending: pending,
        converged_at: passed ? new Date().toISOString().replace(/\.\d+/, '') : null,
      };
    }
    await sleep(acceptance.sleepSeconds * 1000);
  }
}

/** The column `pending`, else the first. Anything but one row with a number gives null, which is never zero. */
function pendingCount([row, ...more]: readonly Row[]): number | null {
  if (!row || more.length > 0) return null;
  const cells = Object.entries(row);
  const value = (cells.find(([name]) => name.toLowerCase() === 'pending') ?? cells[0])?.[1];
  const count = typeof value === 'string' && /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(value) ? Number(value) : value;
  return typeof count === 'number' && Number.isFinite(count) ? count : null;
}

export async function recordVerdict(
  store: EvidenceStore,
  step: JobStep,
  verdict: AcceptanceVerdict,
  ids: { readonly run_id: string | null; readonly master_run_id: string },
): Promise<void> {
  const { converged_at, last_pending, ...counts } = verdict;
  const row = {
    ...ids,
    ...counts,
    target_table: targetTable(step),
    // The column is a bigint, and a fraction must not be stored as zero.
    last_pending: last_pending && Math.sign(last_pending) * Math.min(Math.ceil(Math.abs(last_pending)), 2 ** 53),
    converged_at_utc: converged_at === null ? null : new Date(converged_at),
    checked_at_utc: new Date(),
  };
  await store.writeForSteps({ table: 'ctrl_ingestion_acceptance' }, [{ step, rows: [row] }]);
}

/** Writes a violation to the contract's `on_violation_log_path`, if it has one. */
export async function logViolation(acceptance: AcceptancePlan | undefined, verdict: AcceptanceVerdict): Promise<void> {
  const path = acceptance?.violationLogPath;
  if (verdict.status !== VIOLATED || !path) return;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${JSON.stringify({ ...verdict, description: acceptance.description }, null, 2)}\n`);
}
