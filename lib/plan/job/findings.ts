import type { FindingKind } from '../project-plan';

const kind = (severity: FindingKind['severity'], code: string, summary: string): FindingKind => ({
  code,
  severity,
  summary,
});

/** What planning a contract's preparation, quality and write can raise. */
export const JOB_FINDINGS = {
  customMode: kind('blocker', 'CUSTOM_MODE_UNSUPPORTED', 'A `custom:` write mode has no meaning on Glue.'),
  customRule: kind(
    'blocker',
    'CUSTOM_QUALITY_RULE_UNSUPPORTED',
    "A custom quality rule needs another platform's code.",
  ),
  customTransform: kind('blocker', 'CUSTOM_TRANSFORM_UNSUPPORTED', "A custom transform needs another platform's code."),
  mergeKeys: kind('blocker', 'MERGE_KEYS_REQUIRED', 'Upsert, historical and snapshot modes need `merge_keys`.'),
  hashDiffKeys: kind('blocker', 'AWS_HASH_DIFF_MERGE_KEYS_REQUIRED', 'Hash-diff mode needs `merge_keys`.'),
  hashKeys: kind('blocker', 'HASH_KEYS_REQUIRED', 'Hash-diff mode has no column to compare.'),
  historyFields: kind('blocker', 'SCD2_FIELDS_ON_NON_SCD2_MODE', 'An `scd2_` field is set outside historical mode.'),
  sequence: kind('blocker', 'SCD2_SEQUENCE_BY_REQUIRED', 'A late-arriving policy needs `scd2_sequence_by`.'),
  changesMode: kind('blocker', 'CHANGES_MODE_UNSUPPORTED', '`extensions.aws.changes` is set outside the upsert modes.'),
  orderWithinRun: kind(
    'warning',
    'DEDUPLICATION_WITHIN_RUN',
    'An incremental source is deduplicated in an order that may not hold across runs.',
  ),
  incompleteSnapshot: kind(
    'blocker',
    'SNAPSHOT_SOURCE_COMPLETE_REQUIRED',
    'Snapshot mode needs a source that is declared complete, and read whole.',
  ),
  incrementalOverwrite: kind(
    'review',
    'INCREMENTAL_OVERWRITE',
    'An overwrite from an incremental source keeps only the newest rows.',
  ),
  preparation: kind(
    'blocker',
    'PREPARATION_INVALID',
    'A mapping, shape, cast or ordering cannot be applied as written.',
  ),
  incremental: kind('blocker', 'INCREMENTAL_INVALID', 'Reading only changes would give other rows than a rebuild.'),
  explosion: kind('blocker', 'ARRAY_EXPLOSION_NOT_ALLOWED', 'Exploding an array would multiply rows unannounced.'),
  backfill: kind('blocker', 'BACKFILL_INVALID', "A backfill's windows cannot be run as written."),
  layout: kind('blocker', 'ICEBERG_LAYOUT_INVALID', 'A partition field, sort order or table property is not valid.'),
  idempotency: kind('blocker', 'IDEMPOTENCY_KEY_REQUIRED', 'An idempotency policy needs `idempotency_key`.'),
  session: kind('blocker', 'SPARK_SETTING_RESERVED', "A Spark setting would change what a contract's rules mean."),
  unused: kind(
    'warning',
    'FIELD_NOT_USED_BY_MODE',
    "A field has nothing to act on, given the contract's other fields.",
  ),
} as const;
