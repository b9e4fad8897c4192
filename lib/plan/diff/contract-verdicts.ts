import { judgeKeys, judgeMode } from '../job/changes';
import { breaking, harmless, type Verdict } from './change';
import {
  COLUMN_LOST,
  type Contracts,
  castTypes,
  columnAdded,
  HASH_CHANGE,
  judgeDerive,
  judgeSchema,
  judgeSelection,
  judgeShapeColumn,
  KEY_CHANGE,
  TYPE_CHANGE,
  valuesChange,
} from './column-verdicts';
import { type Difference, missingFrom } from './differences';
import { judgeFailurePolicy, judgeQualityRule, judgeSchemaPolicy } from './quality-verdicts';
import { judgeUnmasking } from './unmasking';

/** What judging a field needs to know of the step as a whole. */
export interface StepFacts extends Contracts {
  readonly targetMoved: boolean;
  /** False also when the tables are not known, as in a JDBC query. */
  readonly readsSameTables: boolean;
  /** Why a run would stop at the changed source, if it would. */
  readonly sourceStops?: string;
}

type Judge = Verdict | ((difference: Difference, facts: StepFacts) => Verdict);

export const TARGET_CHANGE = breaking('Writes to another table; the old one keeps its rows and gets no more.');
const SOURCE_CHANGE = breaking(
  'Reads from another place, which the loaded rows and the stored progress did not come from.',
);
const PROGRESS_CHANGE = breaking('Changes how progress is tracked, so rows may be loaded again or passed over.');
const LABEL = harmless('Changes a label; the data is unaffected.');

const SOURCE_LOCATION =
  /^source\.(type|format|path|table|ref|table_ref|url|object|request\.url|response\.(mode|records_path)|bootstrap_servers|topics?|assign|connection_string|event_hub_name|profile_file|options\.(url|path|dbtable|table|subscribe|kafka\.bootstrap\.servers))(\.|$)/i;
const PROGRESS =
  /^(watermark_columns|source\.(intent|trigger|checkpoint_location|progress_location|options\.checkpointLocation|incremental\.(watermark_column|(watermark_)?sort_order))|extensions\.aws\.progress\.generation)$/;

function judgeQuery({ before, after }: Difference, facts: StepFacts): Verdict {
  const unmasked = judgeUnmasking(before, after, facts.after);
  if (unmasked) return unmasked;
  if (!facts.readsSameTables) return SOURCE_CHANGE;
  return castTypes(before) === castTypes(after) ? harmless('Changes the query over the same tables.') : TYPE_CHANGE;
}

function judgeMergeKeys(_: Difference, { before, after }: StepFacts): Verdict {
  const verdict = before.mode === after.mode ? judgeKeys(after.mode) : judgeMode(before.mode, after.mode);
  return verdict ? breaking(verdict.reason) : KEY_CHANGE;
}

export function unlessStopped(verdict: Verdict): (difference: unknown, facts: StepFacts) => Verdict {
  return (_, { sourceStops }) => (sourceStops ? breaking(sourceStops) : verdict);
}

function judgeCompositeKey({ path, before, after }: Difference, facts: StepFacts): Verdict {
  if (before === null) return columnAdded(path[2] ?? '', facts);
  return after === null ? COLUMN_LOST : KEY_CHANGE;
}

function judgeAccess({ path, before, after }: Difference): Verdict {
  if (path[1] === 'grants') {
    return harmless(
      missingFrom(before, after).length > 0 ? 'New permission: a grant is added or changed.' : 'Withdraws a grant.',
    );
  }
  const lifted = after === null && path.length <= 3 && (path[1] === 'row_filters' || path[1] === 'column_masks');
  return harmless(lifted ? 'New permission: what was filtered or masked becomes visible.' : 'Changes who sees what.');
}

/** The first pattern that matches a field's dotted path judges it. */
const JUDGES: readonly (readonly [RegExp, Judge])[] = [
  [
    /^target\.(catalog|schema|table)$/,
    (_, { targetMoved }) => (targetMoved ? TARGET_CHANGE : harmless('Spells the same table differently.')),
  ],
  [/^mode$/, (_, { before, after }) => breaking(judgeMode(before.mode, after.mode).reason)],
  [/^merge_keys$/, judgeMergeKeys],
  [/^transform\.deduplicate\.keys$/, KEY_CHANGE],
  [/^transform\.composite_keys\./, judgeCompositeKey],
  [/^(hash_strategy|hash_keys|hash_exclude_columns|scd2_change_columns)$/, HASH_CHANGE],
  [/^scd2_(effective_from_column|sequence_by)$/, breaking('Orders new versions differently from the stored ones.')],
  [
    /^extensions\.aws\.changes\.sequence_by/,
    ({ before }) =>
      before === null
        ? harmless('From now on, a row replaces only one with a lower or equal sequence.')
        : breaking('Orders changes differently from the stored rows, and forgets which keys were deleted.'),
  ],
  [/^transform\.cast\./, TYPE_CHANGE],
  [
    /^schemas\./,
    (difference, facts) =>
      difference.before && difference.after
        ? judgeSchema(difference, facts)
        : harmless('Adds or removes a named schema.'),
  ],
  [/^(source\.read|shape\.parse_json\..+)\.schema$/, judgeSchema],
  [/^source\.(schema_hints|options\.(inferSchema|schema|customSchema))(\.|$)/i, TYPE_CHANGE],
  [/^transform\.derive/, judgeDerive],
  [/^(transform\.standardize|extensions\.aws\.formats)\./, ({ path }, facts) => valuesChange(path.at(-2) ?? '', facts)],
  [/^shape\.columns/, judgeShapeColumn],
  [
    /^shape\.(parse_json|arrays|zip_arrays|flatten)/,
    breaking('Reshapes the rows, which may change their columns, types or number.'),
  ],
  [/^select_columns$/, judgeSelection],
  [/^(column_mapping\.|source\.response\.raw_column$)/, COLUMN_LOST],
  [/^source\.(options\.)?query$/, judgeQuery],
  [SOURCE_LOCATION, unlessStopped(SOURCE_CHANGE)],
  [PROGRESS, unlessStopped(PROGRESS_CHANGE)],
  [
    /^extensions\.aws\.incremental$/,
    ({ after }) =>
      after
        ? breaking('Reads only changes, and a keyed step deletes the keys that its upstream lacks.')
        : PROGRESS_CHANGE,
  ],
  [/^quality_rules\./, judgeQualityRule],
  [/^on_quality_fail$/, judgeFailurePolicy],
  [/^schema_policy$/, judgeSchemaPolicy],
  [
    /^extensions\.aws\.allow_empty$/,
    ({ after }) =>
      harmless(
        after ? 'Weakens quality: an empty source now empties the table.' : 'An empty source does not empty the table.',
      ),
  ],
  [
    /^extensions\.aws\.shared_job$/,
    ({ after }) =>
      harmless(after ? "Runs in a shared job, under the union of its steps' roles." : 'Runs in a job of its own.'),
  ],
  [/^extensions\.aws\.at_most_every$/, harmless('Changes how often the step may run.')],
  [/^dry_run$/, ({ after }) => harmless(after ? 'Stops writing to the table.' : 'Starts writing to the table.')],
  [
    /^(filter_expression|transform\.deduplicate|scd2_|extensions\.aws\.(changes|max_quarantined_ratio))/,
    harmless('Changes which rows are written from now on.'),
  ],
  [/^access\./, judgeAccess],
  [/^annotations\.columns\..+\.pii\./, harmless('Changes what is marked as personal data.')],
  [/^operations\.(alert_|freshness_)/, harmless('Changes the alerts.')],
  [/^(annotations|operations|naming|_metadata|runtime_parameters)\./, LABEL],
  [/^(description|owner|domain|sla|tags|applied_presets|layer|target\.catalog_type|source\.(name|system))$/, LABEL],
  [/^source\./, harmless('Changes how the source is read.')],
];

export function judgeContractField(difference: Difference, facts: StepFacts): Verdict {
  const field = difference.path.join('.');
  const judge = JUDGES.find(([pattern]) => pattern.test(field))?.[1] ?? harmless('Changes how the job runs.');
  return typeof judge === 'function' ? judge(difference, facts) : judge;
}
