import { type Contract, LOAD_FINDINGS, suggestName } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { type Report, under } from '../findings/report';
import { checkGivenRole } from '../names/aws-values';
import type { GlueSettings, GlueVersion } from '../project-plan';
import { checkSparkConf, planArguments } from './arguments';
import { planLibraries } from './dependencies';

type Aws = Contract['extensions']['aws'];

const VERSIONS: readonly GlueVersion[] = ['5.0', '5.1', '6.0'];
const DEFAULT_VERSION = '5.1';
const FLEX_WORKERS = ['G.1X', 'G.2X'];
const WORKERS = [...FLEX_WORKERS, 'G.4X', 'G.8X', 'G.12X', 'G.16X', 'R.1X', 'R.2X', 'R.4X', 'R.8X'];
export const MAX_TIMEOUT_MINUTES = 10_080;
const LIMITS = { timeoutMinutes: MAX_TIMEOUT_MINUTES, retries: 10, description: 2048 };

/** The job's settings, with their defaults. `report` takes paths that start at `extensions.aws`. */
export function planGlueSettings(aws: Aws, report: Report): GlueSettings {
  const job = aws.glue_job ?? {};
  const reportJob = under(report, 'glue_job');
  const settings: GlueSettings = {
    version: glueVersion(job.glue_version, reportJob),
    description: job.description,
    roleArn: job.role_arn,
    workerType: job.worker_type?.toUpperCase() ?? 'G.1X',
    numberOfWorkers: job.number_of_workers ?? 2,
    timeoutMinutes: job.timeout_minutes ?? 60,
    maxRetries: job.max_retries ?? 0,
    flex: job.execution_class === 'FLEX',
    autoScaling: job.auto_scaling ?? false,
    connectionNames: [...new Set([...(job.connection_names ?? []), ...(job.connections ?? [])])],
    sparkConf: job.spark_conf ?? {},
    defaultArguments: planArguments(job.default_arguments ?? {}, under(reportJob, 'default_arguments')),
    ...planLibraries(aws, report),
  };
  checkLimits(settings, (field, message, fix) => reportJob(PROJECT_FINDINGS.glueSetting, [field], message, fix));
  checkSparkConf(settings.sparkConf, under(reportJob, 'spark_conf'));
  if (job.role_arn) checkGivenRole(job.role_arn, "do what 'plan --output' lists", ['role_arn'], reportJob);
  if (job.script_s3_uri) {
    reportJob(LOAD_FINDINGS.ignored, ['script_s3_uri'], "Every job runs this package's own script.", 'Remove it.');
  }
  return settings;
}

function glueVersion(stated: string | undefined, report: Report): GlueVersion {
  const version = VERSIONS.find((known) => known === (stated ?? DEFAULT_VERSION) || known === `${stated}.0`);
  if (version) return version;
  const fix = `Use one of ${VERSIONS.join(', ')}, or remove it to get ${DEFAULT_VERSION}.`;
  report(PROJECT_FINDINGS.glueVersion, ['glue_version'], `Jobs don't run on Glue ${stated}.`, fix);
  return DEFAULT_VERSION;
}

function checkLimits(settings: GlueSettings, refuse: (field: string, message: string, fix: string) => void): void {
  const { workerType, numberOfWorkers, timeoutMinutes, maxRetries, description = '' } = settings;
  if (!WORKERS.includes(workerType)) {
    refuse('worker_type', `Batch jobs have no worker type '${workerType}'.`, suggestName(workerType, WORKERS));
  } else if (settings.flex && !FLEX_WORKERS.includes(workerType)) {
    refuse('execution_class', `FLEX doesn't run on ${workerType}.`, `Use ${FLEX_WORKERS.join(' or ')}, or STANDARD.`);
  }
  if (numberOfWorkers < 2) refuse('number_of_workers', 'Glue needs a driver and an executor.', 'Use at least 2.');
  if (timeoutMinutes > LIMITS.timeoutMinutes) {
    refuse('timeout_minutes', 'Glue stops every job after seven days.', `Use at most ${LIMITS.timeoutMinutes}.`);
  }
  if (maxRetries > LIMITS.retries) {
    refuse('max_retries', `Glue won't retry ${maxRetries} times.`, `Use at most ${LIMITS.retries}.`);
  }
  if (description.length > LIMITS.description) {
    refuse('description', 'The description is too long for Glue.', `Shorten it to ${LIMITS.description} characters.`);
  }
}

/** What the bookmark switches say, if anything. `report` takes paths that start at `extensions.aws`. */
export function bookmarkSwitch({ glue_job: job, job_bookmarks: bookmarks }: Aws, report: Report): boolean | undefined {
  const { enabled, enable_job_bookmark: alias } = bookmarks ?? {};
  if (enabled !== undefined && alias !== undefined && enabled !== alias) {
    const message = "'enabled' and 'enable_job_bookmark' disagree.";
    report(LOAD_FINDINGS.invalidValue, ['job_bookmarks', 'enabled'], message, 'Keep one of them.');
  }
  return job?.enable_job_bookmark ?? alias ?? enabled;
}
