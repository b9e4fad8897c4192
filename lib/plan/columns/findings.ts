import { kind } from '../../contract';

/** What `test` and `init --from` find, and what planning makes of the column lock. */
export const COLUMN_FINDINGS = {
  unknownColumn: kind('COLUMN_UNKNOWN', 'blocker', '`test` found a field or query that names a missing column.'),
  unresolved: kind('COLUMNS_UNRESOLVED', 'blocker', '`test` found a function, type or layout that Spark refuses.'),
  notImported: kind('ODCS_NOT_IMPORTED', 'warning', '`init --from` left a part of a data contract out.'),
  staleLock: kind('COLUMN_LOCK_STALE', 'warning', '`columns.lock.yaml` is older than a contract, or cannot be read.'),
  personalData: kind('PII_NOT_MARKED', 'warning', 'A column that is not marked `pii` holds the values of one that is.'),
} as const;
