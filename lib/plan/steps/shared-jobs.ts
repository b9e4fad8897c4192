import { isDeepStrictEqual } from 'node:util';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { checkName, NAME_RULES } from '../names/aws-values';
import { maintenanceJobName } from '../names/maintenance-job-name';
import type { GlueSettings, OrchestrationPlan, StepJob } from '../project-plan';
import type { Draft, PlacedContract } from './draft';

type Member = Draft & { job: StepJob; readonly placed: PlacedContract };

const PATH = ['extensions', 'aws', 'shared_job'];

/** Each step has a Spark session of its own, which can set these for itself. */
const SESSION_SETTING =
  /^spark\.sql\.(?!catalog|extensions|warehouse|hive\.(metastore|version)|globalTempDatabase|codegen\.(cache|comments)|queryExecutionListeners|cache\.serializer|ui\.|maven\.|broadcastExchange|subquery\.maxThread|metadataCacheTTL)/;

const startupConf = ({ sparkConf }: GlueSettings) =>
  Object.fromEntries(Object.entries(sparkConf).filter(([name]) => !SESSION_SETTING.test(name)));

/** What a job has only one of, by the field that states it. */
const AGREED: Readonly<Record<string, (job: StepJob) => unknown>> = {
  'glue_job.glue_version': ({ glue }) => glue.version,
  'glue_job.worker_type': ({ glue }) => glue.workerType,
  'glue_job.execution_class': ({ glue }) => glue.flex,
  'glue_job.auto_scaling': ({ glue }) => glue.autoScaling,
  'glue_job.max_retries': ({ glue }) => glue.maxRetries,
  'glue_job.role_arn': ({ glue }) => glue.roleArn,
  'glue_job.connection_names': ({ glue }) => glue.connectionNames,
  'glue_job.default_arguments': ({ glue }) => glue.defaultArguments,
  'glue_job.spark_conf': ({ glue }) => startupConf(glue),
  group: ({ contract }) => contract.extensions.aws.group,
};

/** Puts the steps that name one `shared_job` in one Glue job, and gives each of them that job's settings. */
export function shareJobs(drafts: readonly Draft[], orchestration: OrchestrationPlan): void {
  const byName = new Map<string, Member[]>();
  for (const draft of drafts.filter((each): each is Member => Boolean(each.job && each.placed))) {
    const name = draft.job.contract.extensions.aws.shared_job;
    if (name !== undefined) byName.getOrInsert(name, []).push(draft);
  }
  const taken = [maintenanceJobName({ orchestration }), ...drafts.map(({ placed }) => placed?.placement.jobName)];
  for (const [name, members] of byName) {
    members.sort((a, b) => (a.step.name < b.step.name ? -1 : 1));
    const [first, ...others] = members as [Member, ...Member[]];
    const jobName = `${orchestration.stateMachineName}_${name}`;
    checkName(NAME_RULES.sharedJob, name, PATH, first.placed.report);
    if (taken.includes(jobName)) {
      const message = `The project has another job named '${jobName}'.`;
      first.placed.report(PROJECT_FINDINGS.nameClash, PATH, message, 'Give the shared job another name.');
    }
    for (const member of others) checkAgreement(first, member, name);
    const shared = sharedSettings(name, members);
    for (const member of members) {
      member.shared = { name, jobName };
      member.job = { ...member.job, glue: { ...member.job.glue, ...shared, sparkConf: startupConf(member.job.glue) } };
    }
  }
}

function checkAgreement(first: Member, member: Member, name: string): void {
  for (const [field, valueIn] of Object.entries(AGREED)) {
    if (isDeepStrictEqual(valueIn(first.job), valueIn(member.job))) continue;
    member.placed.report(
      PROJECT_FINDINGS.sharedJobConflict,
      PATH,
      `Steps '${first.step.name}' and '${member.step.name}' share the job '${name}', and differ in '${field}'.`,
      'Give them the same value, or give one of them another shared_job.',
    );
  }
}

function sharedSettings(name: string, members: readonly Member[]): Partial<GlueSettings> {
  const all = members.map(({ job }) => job.glue);
  const union = (list: 'extraJars' | 'extraPyFiles' | 'pythonModules') => [...new Set(all.flatMap((x) => x[list]))];
  return {
    description: `The steps that share the job ${name}`,
    numberOfWorkers: Math.max(...all.map(({ numberOfWorkers }) => numberOfWorkers)),
    extraJars: union('extraJars'),
    extraPyFiles: union('extraPyFiles'),
    pythonModules: union('pythonModules'),
  };
}
