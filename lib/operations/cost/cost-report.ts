import { byKey } from '../../contract';
import { suggestName } from '../../contract/nearest';
import { COST_DIMENSIONS, type CostDimension, costSql, daysAgo } from '../../evidence';
import { listPrice, rounded } from '../../plan/cost/pricing';
import type { ProjectPlan } from '../../plan/project-plan';
import type { EvidenceStore } from '../evidence/evidence-store';
import type { Row } from '../evidence/sql-engine';
import { InvalidRequestError } from '../invalid-request';
import { jobSteps, targetTable } from '../steps';

export interface CostReportOptions {
  /** Narrows the report to this project's tables. */
  readonly plan?: ProjectPlan;
  /** Run columns, or `table`, `owner` and `domain` for short. @default ['table'] */
  readonly groupBy?: readonly string[];
  /** @default 30 */
  readonly lookbackDays?: number;
  /** @default - the assumed price for each run's Glue version and execution class, in USD */
  readonly dpuHourUsd?: number;
  /** Labels `dpuHourUsd`; nothing is converted. @default 'USD' */
  readonly currency?: string;
  readonly successOnly?: boolean;
  /** Keeps only the dearest groups. The total still covers all. */
  readonly limit?: number;
}

export interface CostTotals {
  readonly runs: number;
  /** Runs that `recordGlueCost` has not recorded, and local runs. They add nothing to the cost. */
  readonly runs_without_cost: number;
  readonly dpu_seconds: number;
  readonly cost: number;
  /** Parts of `cost`. */
  readonly failed_cost: number;
  readonly no_input_cost: number;
}

export interface CostReport {
  readonly since: string;
  readonly currency: string;
  readonly dpu_hour_price: number | null;
  readonly group_by: readonly CostDimension[];
  readonly groups: readonly (CostTotals & Row)[];
  readonly total: CostTotals;
  readonly statement: string;
}

const SHORT_NAMES = new Map<string, CostDimension>([
  ['table', 'target_table'],
  ['owner', 'contract_owner'],
  ['domain', 'contract_domain'],
]);

export async function costReport(store: EvidenceStore, options: CostReportOptions = {}): Promise<CostReport> {
  const { plan, dpuHourUsd, currency = 'USD' } = options;
  if (currency !== 'USD' && dpuHourUsd === undefined) {
    throw new InvalidRequestError(`The built-in prices are in USD; give the price in ${currency} with --dpu-hour-usd.`);
  }
  const groupBy = dimensions(options.groupBy?.length ? options.groupBy : ['table']);
  const scope = { since: daysAgo(options.lookbackDays ?? 30), targets: plan && jobSteps(plan).map(targetTable) };
  const statement = costSql(await store.view(), scope, groupBy);
  const rows = (await store.engine.query(statement)).filter((row) => !options.successOnly || row.outcome === 'SUCCESS');

  const byGroup = Map.groupBy(rows, (row) =>
    JSON.stringify(Object.fromEntries(groupBy.map((column) => [column, row[column]]))),
  );
  const groups = [...byGroup]
    .sort(byKey)
    .map(([key, members]): CostTotals & Row => ({ ...JSON.parse(key), ...totals(members, dpuHourUsd) }))
    .sort((a, b) => b.cost - a.cost);
  return {
    since: scope.since,
    currency,
    dpu_hour_price: dpuHourUsd ?? null,
    group_by: groupBy,
    groups: groups.slice(0, options.limit),
    total: totals(rows, dpuHourUsd),
    statement,
  };
}

function dimensions(names: readonly string[]): CostDimension[] {
  const columns = names
    .flatMap((name) => name.split(','))
    .map((name) => {
      const column = SHORT_NAMES.get(name) ?? COST_DIMENSIONS.find((known) => known === name);
      if (column) return column;
      const advice = suggestName(name, [...SHORT_NAMES.keys(), ...COST_DIMENSIONS]);
      throw new InvalidRequestError(`Cost can't be grouped by '${name}'. ${advice}`);
    });
  return [...new Set(columns)];
}

function totals(rows: readonly Row[], price: number | undefined): CostTotals {
  const sum = (amount: (row: Row) => number) => rounded(rows.reduce((total, row) => total + amount(row), 0));
  const cost = (row: Row) =>
    (Number(row.dpu_seconds) / 3600) * (price ?? listPrice(row.glue_version, row.execution_class, row.worker_type));
  return {
    runs: sum((row) => Number(row.runs)),
    runs_without_cost: sum((row) => Number(row.runs) - Number(row.runs_with_cost)),
    dpu_seconds: sum((row) => Number(row.dpu_seconds)),
    cost: sum(cost),
    failed_cost: sum((row) => (row.outcome === 'FAILED' ? cost(row) : 0)),
    no_input_cost: sum((row) => (row.outcome === 'NO_INPUT' ? cost(row) : 0)),
  };
}
