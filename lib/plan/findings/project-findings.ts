import type { FindingKind } from '../project-plan';

const kind =
  (severity: FindingKind['severity']) =>
  (code: string, summary: string): FindingKind => ({ code, severity, summary });

const blocker = kind('blocker');
const review = kind('review');
const warning = kind('warning');

/** What planning raises about names, steps, schedules, Glue settings, SQL and credentials. */
export const PROJECT_FINDINGS = {
  duplicateStep: blocker('DUPLICATE_STEP', 'Two steps have one name.'),
  nameClash: blocker('NAME_CLASH', 'Two steps would share a table or a job.'),
  invalidName: blocker('NAME_INVALID', 'A name is too long for AWS, holds what AWS refuses, or is not known at synth.'),
  unknownStep: blocker('UNKNOWN_STEP', '`depends_on` or `task_key` names a step that does not exist.'),
  cycle: blocker('DEPENDENCY_CYCLE', 'Steps wait for each other, by `depends_on` or by the tables that they read.'),
  foreignTask: warning('DEPENDENCY_ON_OTHER_PLATFORM', "`depends_on` names another platform's task, which is skipped."),
  invalidLocation: blocker('AWS_LOCATION_INVALID', 'A location is not a real `s3://` address.'),
  databaseLocation: blocker('AWS_DATABASE_LOCATION_CONFLICT', 'One database would be in two warehouses.'),
  glueVersion: blocker('AWS_GLUE_VERSION_UNSUPPORTED', 'The Glue version is not 5.0, 5.1 or 6.0.'),
  glueSetting: blocker('AWS_GLUE_SETTING_INVALID', 'Glue would refuse a job setting, or the job sets it itself.'),
  sharedJobConflict: blocker(
    'AWS_SHARED_JOB_CONFLICT',
    'Steps of one `shared_job` differ in a setting that a job has once.',
  ),
  dependencyDropped: warning('AWS_DEPENDENCY_DROPPED', 'A library that only the Python adapter needs is left out.'),
  roleGiven: warning('AWS_ROLE_GIVEN', 'A given role is used as it is, so its owner must grant what it needs.'),
  schedule: blocker('SCHEDULE_INVALID', 'EventBridge Scheduler cannot run the cron expression or time zone.'),
  stateMachineType: blocker('AWS_STATE_MACHINE_TYPE_UNSUPPORTED', 'An Express state machine cannot wait for Glue.'),
  sqlUnparsed: review('SQL_NOT_PARSED', 'SQL could not be parsed, so its syntax and its tables are unchecked.'),
  sqlWrites: blocker('SQL_NOT_READ_ONLY', 'SQL is not one read-only query or expression.'),
  tableUnresolved: blocker('TABLE_UNRESOLVED', 'A table name or reference does not lead to a Glue database and table.'),
  externalTable: warning(
    'EXTERNAL_TABLE_LOCATION_UNKNOWN',
    "No step writes a table that is read, and its location isn't stated, so no access to its files is granted.",
  ),
  unwrittenRef: review(
    'TABLE_REF_NOT_WRITTEN',
    'No step writes the table of a `table_ref`, and `reads` does not list it.',
  ),
  unprefixedRead: warning('TABLE_OUTSIDE_ENVIRONMENT', 'An environment with a `name_prefix` reads a table without it.'),
  unlistedContract: warning('CONTRACT_NOT_LISTED', 'No step lists an ingestion file, so it never runs.'),
  literalCredential: blocker('LITERAL_CREDENTIAL', 'A password, key or token is written out.'),
  secretMisplaced: blocker('SECRET_NOT_RESOLVED_HERE', 'A secret placeholder stands outside `source`.'),
  acceptance: blocker('ACCEPTANCE_CONTRACT_INVALID', 'An acceptance contract can never pass, or repeats a step.'),
  accessReview: review('REVIEW_REQUIRED', 'Row filters and column masks are not enforced by deploying.'),
  grantsManual: warning('ACCESS_GRANTS_NOT_DEPLOYED', 'Grants take effect through `apply-lakeformation`.'),
  executionRefused: blocker('EXECUTION_MODE_UNSUPPORTED', 'Continuous or event-driven runs are required.'),
  executionReview: review('EXECUTION_MODE_REVIEW', 'Continuous or event-driven runs are preferred, with no fallback.'),
  executionBatch: warning('EXECUTION_IS_BATCH', 'Data is only as fresh as the last run that was started.'),
  capabilityForbidden: blocker('CAPABILITY_FORBIDDEN', 'A contract uses a capability that the environment forbids.'),
  capabilityMissing: review('CAPABILITY_NOT_OFFERED', 'The environment requires a capability that is not offered.'),
  acknowledgement: warning('ACKNOWLEDGEMENT_IGNORED', 'An acknowledgement lacks a reason, or names no review finding.'),
} as const;
