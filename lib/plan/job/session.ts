import type { ContractContext } from '../contract-context';
import { JOB_FINDINGS } from './findings';

/** Results depend on these, and Spark 3.5 and 4 disagree on several. */
export const SESSION_SETTINGS: Readonly<Record<string, string>> = {
  'spark.sql.ansi.enabled': 'false',
  'spark.sql.caseSensitive': 'false',
  // With pruning, Spark counts only the fields of a CSV record that a query uses.
  'spark.sql.csv.parser.columnPruning.enabled': 'false',
  // Spark 4 otherwise knows few encodings, and fails on a bad byte without naming the file.
  'spark.sql.legacy.codingErrorAction': 'true',
  'spark.sql.legacy.javaCharsets': 'true',
  'spark.sql.legacy.timeParserPolicy': 'CORRECTED',
  // A rejected record is kept whatever its dates.
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'CORRECTED',
  'spark.sql.parquet.fieldId.write.enabled': 'true',
  'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.session.timeZone': 'UTC',
  // Otherwise Spark would expand a dollar sign and braces inside a user's text.
  'spark.sql.variable.substitute': 'false',
};

/** A contract may override these. Files without Spark's own calendar mark use today's calendar. */
const PREFERRED: Readonly<Record<string, string>> = {
  'spark.sql.avro.datetimeRebaseModeInRead': 'CORRECTED',
  'spark.sql.parquet.datetimeRebaseModeInRead': 'CORRECTED',
  'spark.sql.parquet.int96RebaseModeInRead': 'CORRECTED',
};

/** A stage that yields no row would be cut from the plan, and with it the count of the rows that it filtered out. */
const KEEPS_EMPTY_STAGES = {
  'spark.sql.adaptive.optimizer.excludedRules': 'org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation',
};

/** The job's own `spark.sql` settings are repeated here, so that a local run has them too. */
export function planSession(context: ContractContext): Record<string, string> {
  const stated = Object.entries(context.glue.sparkConf).filter(([name]) => name.startsWith('spark.sql.'));
  for (const [name, value] of stated) {
    const ours = SESSION_SETTINGS[name];
    if (ours === undefined || ours.toLowerCase() === value.toLowerCase()) continue;
    context.report(
      JOB_FINDINGS.session,
      ['extensions', 'aws', 'glue_job', 'spark_conf', name],
      `Casts, rules and hashes rely on '${name}' being ${ours}.`,
      'Remove the setting.',
    );
  }
  const counting = context.contract.filter_expression ? KEEPS_EMPTY_STAGES : {};
  return { ...PREFERRED, ...counting, ...Object.fromEntries(stated), ...SESSION_SETTINGS };
}
