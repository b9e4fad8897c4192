import { CATALOG } from '../../job-plan';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';
import { LIBRARY_ARGUMENTS } from './dependencies';

type Settings = Readonly<Record<string, string>>;

const REMOVE = 'Remove it.';

/** Arguments that the stack or Glue itself sets, each with the way out. */
const RESERVED_ARGUMENTS = new Map([
  ['--conf', "Use 'glue_job.spark_conf'."],
  ['--job-bookmark-option', "Use 'job_bookmarks.enabled'."],
  ['--enable-auto-scaling', "Use 'glue_job.auto_scaling'."],
  ['--datalake-formats', REMOVE],
  ['--enable-glue-datacatalog', REMOVE],
  ['--job-language', REMOVE],
  ['--JOB_NAME', REMOVE],
  ['--JOB_ID', REMOVE],
  ['--JOB_RUN_ID', REMOVE],
  ['--SECURITY_CONFIGURATION', "Use the construct's 'securityConfiguration'."],
  ['--scriptLocation', REMOVE],
  ['--debug', REMOVE],
  ['--endpoint', REMOVE],
  ['--mode', REMOVE],
]);

/** Glue's fine-grained mode has no RDDs, and the runner checkpoints every batch in one. */
const FINE_GRAINED = '--enable-lakeformation-fine-grained-access';

const RESERVED_CONF = new Set([
  'spark.sql.extensions',
  `spark.sql.catalog.${CATALOG}`,
  ...['warehouse', 'catalog-impl', 'type', 'io-impl', 'cache-enabled'].map(
    (setting) => `spark.sql.catalog.${CATALOG}.${setting}`,
  ),
]);

/** The user's own arguments, less the lists of libraries. `report` takes paths that start at the map. */
export function planArguments(stated: Settings, report: Report): Settings {
  const kept = Object.entries(stated).filter(([key]) => !Object.hasOwn(LIBRARY_ARGUMENTS, key));
  for (const [key, value] of kept) {
    const fix = key.startsWith('--CONTRACTFORGE_') ? 'Choose another name.' : RESERVED_ARGUMENTS.get(key);
    if (fix) {
      report(PROJECT_FINDINGS.glueSetting, [key], `The job sets ${key} itself.`, fix);
    } else if (key === FINE_GRAINED && value.toLowerCase() !== 'false') {
      const instead = "Use the construct's 'lakeFormation', which is full table access.";
      report(PROJECT_FINDINGS.glueSetting, [key], "The job can't run under fine-grained access control.", instead);
    } else if (!/^--[^\s=]+$/.test(key)) {
      report(PROJECT_FINDINGS.glueSetting, [key], 'This is not the name of an argument.', "Write it as '--name'.");
    }
  }
  return Object.fromEntries(kept);
}

/** `report` takes paths that start at the map. */
export function checkSparkConf(stated: Settings, report: Report): void {
  for (const [key, value] of Object.entries(stated)) {
    if (RESERVED_CONF.has(key)) {
      report(PROJECT_FINDINGS.glueSetting, [key], `The job sets ${key} itself.`, REMOVE);
    } else if (/[\s=]/.test(key) || /--conf\b|[\r\n]/.test(value)) {
      // Glue takes all settings as one argument, joined by ` --conf `.
      const fix = "Give each setting its own key, without '--conf' or line breaks.";
      report(PROJECT_FINDINGS.glueSetting, [key], 'This is not one Spark setting.', fix);
    }
  }
}
