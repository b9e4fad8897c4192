import { parse } from 'yaml';
import { z } from 'zod';
import { suggestName } from '../../contract/nearest';
import { dotted } from '../../plan/names/names';
import type { ProjectPlan } from '../../plan/project-plan';
import type { SqlEngine } from '../evidence/sql-engine';
import { type JobStep, jobSteps } from '../steps';
import { counted, type Judgement, named } from './gate';
import { readInput } from './read-input';

const parityFile = z.object({ adapter: z.string(), counts: z.record(z.string(), z.int().min(0)) });

/** Another adapter's row count for each step's table, by step name. */
export interface ParityCounts {
  readonly adapter: string;
  readonly counts: ReadonlyMap<string, number>;
}

/** Reads JSON or YAML such as `{adapter: databricks, counts: {bronze_orders: 7}}`. Keys are steps, or `database.table`. */
export function readParity(plan: ProjectPlan, file: string): ParityCounts {
  const expected = 'JSON or YAML such as {"adapter": "databricks", "counts": {"STEP": 7}}';
  const { adapter, counts } = readInput(file, expected, (text) => {
    const { data, error } = parityFile.safeParse(parse(text));
    if (data) return data;
    throw new Error(error.issues.map(({ path, message }) => `${path.join('.') || 'file'}: ${message}`).join('; '));
  });
  const steps = new Map(
    jobSteps(plan).flatMap(({ name, job }) => [[dotted(job.plan.target), name] as const, [name, name] as const]),
  );
  const byStep = Object.entries(counts).map(([key, count]) => {
    const step = steps.get(key);
    if (!step)
      throw new Error(`${file}: '${key}' is no step or table of this project. ${suggestName(key, [...steps.keys()])}`);
    return [step, count] as const;
  });
  return { adapter, counts: new Map(byStep) };
}

/** G6: the tables hold as many rows as they do on another adapter. */
export async function parityGate(
  plan: ProjectPlan,
  { adapter, counts }: ParityCounts,
  engine: SqlEngine,
): Promise<Judgement> {
  const steps = jobSteps(plan).filter((step) => step.expectedResult === 'succeeded' || counts.has(step.name));
  const databases = [...new Set(steps.map(({ job }) => job.plan.target.database))];
  const existing = new Map(
    await Promise.all(databases.map(async (name) => [name, await engine.tables(name)] as const)),
  );
  const rowsOf = async ({ job: { plan } }: JobStep) => {
    const { database, table } = plan.target;
    if (!existing.get(database)?.includes(table)) return null;
    return Number(
      (await engine.query(`SELECT count(*) AS total FROM ${engine.dialect.table(database, table)}`))[0]?.total,
    );
  };
  const evidence = await Promise.all(
    steps.map(async (step) => ({
      step: step.name,
      rows: await rowsOf(step),
      other_rows: counts.get(step.name) ?? null,
    })),
  );
  const judged = (status: Judgement['status'], summary: string) => ({
    status,
    origin: engine.origin,
    summary,
    evidence,
  });
  const differing = evidence.filter(({ rows, other_rows }) => other_rows !== null && rows !== other_rows);
  if (differing.length > 0)
    return judged('FAIL', `Row counts differ from ${adapter}: ${named(differing.map(({ step }) => step))}.`);
  const lacking = evidence.filter(({ other_rows }) => other_rows === null).map(({ step }) => step);
  if (lacking.length > 0 || evidence.length === 0)
    return judged('REVIEW_REQUIRED', `No count from ${adapter} for ${named(lacking) || 'any step'}.`);
  return judged('PASS', `Row counts equal ${adapter}'s in ${counted(evidence.length, 'table')}.`);
}
