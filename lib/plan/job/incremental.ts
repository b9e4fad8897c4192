import { createHash } from 'node:crypto';
import { type Contract, hasTimeline, traitsOf } from '../../contract';
import {
  CATALOG,
  CHANGED_ROWS_FOLDER,
  type IncrementalPlan,
  type JobPlan,
  READERS_FOLDER,
  type TableName,
} from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { dotted } from '../names/names';
import { listFolders, onObjects } from '../policy/s3';
import type { Statement } from '../policy/statement';
import type { AccessNeeds } from '../project-plan';
import { analyzeSql } from '../sql/analyze';
import { whyNotOfOneRow, whyNotRowWise } from '../sql/row-wise';
import { identifier } from '../sql/spark-sql';
import { applyEdits, dottedName, type Edit, endOf, keyword, nameOf, type Token, tokenize } from '../sql/tokens';
import { JOB_FINDINGS } from './findings';
import { isVolatile } from './reserved-columns';
import { deduplicatesKeys } from './sequence';

const PATH = ['extensions', 'aws', 'incremental'];
const READ_WHOLE = "Remove 'incremental', so that each run reads the whole table.";
const STAMP = String.raw`(?:current_timestamp|current_date|now|uuid)\s*(?:\(\s*\))?`;
const AFTER_RELATION =
  /^(|[,)]|WHERE|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|NATURAL|SEMI|ANTI|LATERAL|ON|USING|ORDER|SORT|CLUSTER|DISTRIBUTE|UNPIVOT)$/;

class Refusal extends Error {
  constructor(
    message: string,
    readonly fix = READ_WHOLE,
  ) {
    super(message);
  }
}

export interface Followed {
  readonly plan: JobPlan;
  readonly statements: readonly Statement[];
}

/** The plan of a step that reads only its upstream's changes. One whose result would differ from a rebuild is refused. */
export function followChanges(context: ContractContext, plan: JobPlan): Followed {
  if (!context.contract.extensions.aws.incremental) return { plan, statements: [] };
  try {
    return follow(context, plan);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    context.report(JOB_FINDINGS.incremental, PATH, error.message, error.fix);
    return { plan, statements: [] };
  }
}

function follow(context: ContractContext, plan: JobPlan): Followed {
  const { contract } = context;
  const { source } = plan;
  if (source.kind !== 'query') throw new Refusal('Only a table or a query has changes to follow.', 'Remove it.');
  const table = followedTable(context);
  const others = context.tablesRead().filter((each) => dotted(each) !== dotted(table));
  const onRemoval = removalRule(contract);
  const { before, after } = cutAt(source.sql, table);
  checkRules(contract, plan, table);
  if (others[0] && (onRemoval === 'stop' || onRemoval === 'version')) {
    const message = `A change in ${dotted(others[0])} would alter rows that this mode can't take back.`;
    throw new Refusal(message, "Use mode upsert, or remove 'incremental'.");
  }
  const write = orderedAcrossRuns(contract, plan);
  const logic = JSON.stringify([source.sql, plan.preparation, plan.deduplicate, plan.quality, write]);
  const reader = dotted(context.target);
  const incremental: IncrementalPlan = {
    table: { database: table.database, table: table.table },
    before,
    after,
    others: others.map((each) => ({ database: each.database, table: each.table })),
    reader,
    onRemoval,
    logic: createHash('sha256').update(logic).digest('hex').slice(0, 16),
  };
  const folder = table.location;
  return {
    plan: { ...plan, source: { ...source, incremental }, write },
    statements: folder
      ? [
          onObjects(['s3:PutObject'], [`${folder}/${READERS_FOLDER}/${reader}`]),
          ...listFolders([`${folder}/${CHANGED_ROWS_FOLDER}`]),
        ]
      : [],
  };
}

function followedTable(context: ContractContext): AccessNeeds['readTables'][number] {
  const { source, extensions } = context.contract;
  const stated = extensions.aws.incremental;
  const isQuery = source.type === 'sql';
  if (stated === true && isQuery && context.tablesRead().length !== 1) {
    throw new Refusal('The query must say which table it follows.', "Name it, as in 'incremental: sales.orders'.");
  }
  const sql = typeof stated === 'string' ? context.query(`SELECT * FROM ${stated}`, PATH) : undefined;
  const tokens = tokenize(sql ?? (isQuery ? '' : context.sourceTable()));
  const read = context.tablesRead();
  const table = tokens.length === 0 ? read[0] : read.find((each) => mentions(tokens, each).length > 0);
  if (!table) throw new Refusal('Only an Iceberg table in the Glue Data Catalog has changes to follow.');
  return table;
}

/** The places where the table's name starts, which the planner has written with its catalog. */
function mentions(tokens: readonly Token[], { database, table }: TableName): number[] {
  const wanted = [CATALOG, database, table];
  return tokens.flatMap((_, at) => {
    const name = keyword(tokens[at - 1]) === '.' ? [] : dottedName(tokens, at).map(nameOf);
    return wanted.every((part, index) => name[index] === part) ? [at] : [];
  });
}

function cutAt(sql: string, table: TableName): Pick<IncrementalPlan, 'before' | 'after'> {
  const { tokens, relations, fault } = analyzeSql(sql, 'query');
  if (fault) throw new Refusal("The query can't be checked, so it may depend on rows that have not changed.");
  const isRelation = (at: number): boolean => relations.some(([first]) => first === tokens[at]);
  const places = mentions(tokens, table);
  const [at, ...more] = places.filter(isRelation);
  if (at === undefined) throw new Refusal(`The source doesn't read ${dotted(table)}.`, 'Name a table that it reads.');
  if (relations.some(([catalog]) => catalog && nameOf(catalog) !== CATALOG)) {
    throw new Refusal('The query also reads something that is not an Iceberg table, whose changes are unknown.');
  }
  const next = tokens[at + 5];
  const isVersion = keyword(next) === '.' || [1, 2].some((n) => keyword(tokens[at + 6 + n]) === 'OF');
  const reason =
    (more.length > 0 && 'reads it more than once') ||
    (isVersion && 'reads a branch, a past version or the metadata of it') ||
    (isVolatile(sql.replace(new RegExp(`(select|,)\\s*${STAMP}\\s+as\\b`, 'gi'), '')) &&
      'depends on the clock or on chance') ||
    whyNotRowWise(tokens, at);
  if (reason) throw new Refusal(`Reading only the changes of ${dotted(table)} gives other rows: the query ${reason}.`);

  const name = identifier(table.table);
  const span = (start: number) => ({ start: (tokens[start] as Token).start, end: endOf(tokens[start + 4] as Token) });
  const hasAlias = next?.kind === 'quoted' || !AFTER_RELATION.test(keyword(next));
  const edits: Edit[] = places.map((place) => ({
    ...span(place),
    text: place === at ? `\0${hasAlias ? '' : ` AS ${name}`}` : name,
  }));
  const [before = '', after = ''] = applyEdits(sql, edits).split('\0');
  return { before, after };
}

/** The contract's own SQL must give a row the same result whenever it runs, and whatever rows run beside it. */
function checkRules(contract: Contract, plan: JobPlan, table: TableName): void {
  if (contract.watermark_columns.length > 0) {
    throw new Refusal('A watermark would drop changed rows.', "Remove 'watermark_columns'.");
  }
  if (traitsOf(contract.mode).replacesAll) {
    throw new Refusal(
      'This mode would keep only the rows that changed.',
      'Use mode upsert, which follows deletes too.',
    );
  }
  const isStamp = new RegExp(`^[\\s(]*${STAMP}[\\s)]*$`, 'i');
  for (const step of plan.preparation) {
    const made = step.op === 'set' || step.op === 'select' ? step.columns : [];
    for (const { sql } of step.op === 'filter' ? [step] : made) {
      const tokens = tokenize(sql);
      const reason =
        (isVolatile(sql) && !isStamp.test(sql) && 'depends on the clock or on chance') ||
        (mentions(tokens, table).length > 0 && `reads ${dotted(table)} again`) ||
        whyNotOfOneRow(tokens);
      if (reason) throw new Refusal(`Reading only changes gives other rows: '${step.field}' ${reason}.`);
    }
  }
}

function removalRule(contract: Contract): IncrementalPlan['onRemoval'] {
  if (!traitsOf(contract.mode).keyed) return 'stop';
  if (hasTimeline(contract)) return 'version';
  return contract.transform.deduplicate || contract.extensions.aws.changes ? 'reconcile' : 'delete';
}

/** A rebuild deduplicates all rows at once, so here the whole order must hold across runs. */
function orderedAcrossRuns(contract: Contract, { write, deduplicate }: JobPlan): JobPlan['write'] {
  if (!deduplicate || hasTimeline(contract)) return write;
  if (
    !deduplicatesKeys(contract) ||
    deduplicate.order.some(({ descending, nullsFirst }) => !descending || nullsFirst)
  ) {
    const fix = "Use a keyed mode, and deduplicate on its merge keys in descending order. Or remove 'incremental'.";
    throw new Refusal("'transform.deduplicate' would see only the rows of one run.", fix);
  }
  return { ...write, sequence: write.sequence ?? { ...deduplicate, timesOnly: false } };
}
