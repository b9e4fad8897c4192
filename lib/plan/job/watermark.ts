import { type Contract, type FieldPath, traitsOf } from '../../contract';
import type { BoundColumn, Lookback, PreparationStep, WatermarkPlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { durationSeconds } from '../duration';
import { SOURCE_FINDINGS } from '../sources/findings';
import type { PlannedSource } from '../sources/planned-source';
import { castSteps } from './casts';
import { declaredType } from './declared-types';
import { JOB_FINDINGS } from './findings';
import { timeFormatOf } from './formats';
import { sourceLoadTimeColumns } from './reserved-columns';

export interface PlannedWatermarks {
  readonly sourceWatermark?: WatermarkPlan;
  readonly watermark?: WatermarkPlan;
}

const LOOKBACK = ['extensions', 'aws', 'progress', 'lookback'];
const JDBC_LOOKBACK = ['extensions', 'aws', 'jdbc', 'lookback'];

/** A transaction stamps its rows before it commits, so a database shows them a little out of order. */
const DATABASE_LOOKBACK: Lookback = { seconds: 15 * 60, isDefault: true };

const lower = (name: string): string => name.toLowerCase();

/** The source's own watermark, and that of `watermark_columns`. Where a contract has both, `progress` is the latter's. */
export function planWatermarks(context: ContractContext, source: PlannedSource, tracked: boolean): PlannedWatermarks {
  const { contract } = context;
  const { progress, jdbc } = contract.extensions.aws;
  const { kind } = source.plan;
  const own = tracked ? source.watermark : undefined;
  const columns = contract.watermark_columns;
  const general = parseLookback(context, progress?.lookback, LOOKBACK);
  const ofDatabase = kind === 'jdbc' ? parseLookback(context, jdbc?.lookback, JDBC_LOOKBACK) : undefined;
  const fallback = kind === 'jdbc' ? DATABASE_LOOKBACK : undefined;
  if (general && columns.length === 0 && (kind !== 'jdbc' || !source.watermark || ofDatabase)) {
    const message = "Only 'watermark_columns' and a database's watermark take a lookback, and each takes one.";
    context.report(JOB_FINDINGS.unused, LOOKBACK, message, 'Remove it.');
  }
  const start = progress?.start_after;
  const common = (rereads: boolean) => ({
    rereads,
    remembers: remembers(contract, kind, rereads),
    ignored: sourceLoadTimeColumns(contract),
    tables: context.tablesRead().map(({ database, table }) => ({ database, table })),
  });
  const isText = (name: string): boolean => /^(string|(var)?char)\b/i.test(declaredType(contract, name) ?? '');
  const comparesItself = ['jdbc', 'query', 'pass_through'].includes(kind);
  return {
    sourceWatermark: own && {
      field: 'incremental.watermark_column',
      columns: [own.column],
      text: kind === 'jdbc' ? [lower(own.column)].filter(isText) : [],
      conversion: spelledTime(context, own.column),
      descending: own.descending,
      lookback: kind === 'jdbc' ? (ofDatabase ?? (columns.length === 0 ? general : undefined) ?? fallback) : undefined,
      startAfter: start === undefined || columns.length > 0 ? undefined : [start],
      bound: comparesItself ? { name: own.column, converted: false } : undefined,
      ...common(true),
    },
    watermark:
      columns[0] === undefined
        ? undefined
        : {
            field: 'watermark_columns',
            columns,
            text: columns.map(lower).filter(isText),
            descending: false,
            lookback: general ?? ofDatabase ?? fallback,
            startAfter: start?.split('|').map((value) => value.trim()),
            // The source's own watermark must see every row from its floor on.
            bound: comparesItself && !own ? boundColumn(contract, columns[0]) : undefined,
            only: contract.select_columns.length > 0 ? contract.select_columns.map(lower) : undefined,
            ...common(!tracked),
          },
  };
}

/** A keyed mode can take a row twice, and must when a key goes back to an earlier value at the same watermark. */
function remembers(contract: Contract, kind: string, rereads: boolean): WatermarkPlan['remembers'] {
  if (traitsOf(contract.mode).keyed) return rereads ? 'read' : 'rejected';
  return rereads && (kind === 'jdbc' || kind === 'query') ? 'read' : 'every';
}

function spelledTime(context: ContractContext, name: string): PreparationStep[] | undefined {
  const type = declaredType(context.contract, name) ?? '';
  const isSpelled =
    /^(date|timestamp)$/i.test(type) && timeFormatOf(context, [name], 'timestamp').pattern !== undefined;
  return isSpelled ? castSteps(context, [{ name, type }], ['source', 'incremental', 'watermark_column']) : undefined;
}

function boundColumn(contract: Contract, column: string): BoundColumn | undefined {
  const { derive, standardize, composite_keys: keys } = contract.transform;
  const computed = Object.keys({ ...derive, ...standardize, ...keys, ...contract.shape?.columns }).map(lower);
  const aliases = Object.values(contract.shape?.columns ?? {}).map(({ alias }) => lower(alias ?? ''));
  if ([...computed, ...aliases].includes(lower(column))) return undefined;
  const mapped = Object.entries(contract.column_mapping).find(([, to]) => lower(to) === lower(column));
  return { name: mapped?.[0] ?? column, converted: declaredType(contract, column) !== undefined };
}

function parseLookback(context: ContractContext, text: string | undefined, path: FieldPath): Lookback | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,18}(\.\d{1,6})?$/.test(text)) return { amount: text };
  const seconds = durationSeconds(text);
  if (seconds !== undefined) return { seconds };
  const fix = "Write a number, or a duration such as '15 minutes', in seconds, minutes, hours or days.";
  context.report(SOURCE_FINDINGS.fieldInvalid, path, `'${text}' is not a lookback.`, fix);
  return undefined;
}
