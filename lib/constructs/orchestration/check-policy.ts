import { FRESH_FILE, OUTCOME_FILE, RECEIPT_FILE, type TableName } from '../../job-plan';
import { PIPELINE_TAG } from '../../plan/pipeline/alert-settings';
import { bucketArn, listFolders, localArn, parseS3, READ_OBJECTS, type Statement } from '../../plan/policy';
import { literal } from '../../plan/policy/statement';
import type { ProjectContext } from '../project-context';

/** A policy can't be cut within a condition, so past this many prefixes a bucket may be listed whole. */
const MOST_PREFIXES = 60;

const BY_DATABASE = "It covers one file name in each table's folder, so that the role needn't grow with the project.";

const parentOf = (uri: string): string => uri.slice(0, uri.lastIndexOf('/'));

/** Reading these facts about any job that carries the project's tag. */
export function onOwnJobs(actions: readonly string[], { plan }: Pick<ProjectContext, 'plan'>): Statement {
  return {
    actions,
    resources: [localArn('glue', 'job/*')],
    conditions: { StringEquals: { [`aws:ResourceTag/${PIPELINE_TAG}`]: plan.orchestration.stateMachineName } },
    reason: "A condition holds it to the jobs that carry this project's tag.",
  };
}

function stateFiles(context: ProjectContext, names: readonly string[]): Pattern[] {
  const folders = context.plan.steps.flatMap(({ job }) => (job ? parentOf(job.plan.progress.location) : []));
  return patterns(
    context,
    folders,
    names.map((name) => `*/${name}`),
  );
}

/** Reading the files of these names in every step's state folder. Only who may list a file learns that it is missing. */
export function readStateFiles(context: ProjectContext, names: readonly string[]): Statement[] {
  const files = stateFiles(context, names);
  const listings = [...new Set(files.map(({ bucket }) => bucket))].map((bucket) => ({
    actions: ['s3:ListBucket'],
    resources: [bucket],
    conditions: { StringLike: { 's3:prefix': files.filter((file) => file.bucket === bucket).map(({ key }) => key) } },
  }));
  return [{ actions: READ_OBJECTS, resources: files.map(arnOf), reason: BY_DATABASE }, ...listings];
}

/** Listing the sources' folders, and reading jobs, receipts and the metadata of tables. No data file is among them. */
export function checkStatements(context: ProjectContext): Statement[] {
  const jobs = context.plan.steps.flatMap(({ job }) => job ?? []);
  const { databases } = context.plan;
  const isOwn = ({ database }: TableName) => databases.some(({ name }) => name === database);
  const others = jobs.flatMap(({ access }) => access.readTables).filter((table) => !isOwn(table));
  const tables = [...databases.map(({ name }) => ({ database: name, table: '*' })), ...others];
  const paths = tables.flatMap(({ database, table }) => [
    'catalog',
    `database/${database}`,
    `table/${database}/${table}`,
  ]);
  const metadata = [
    ...patterns(
      context,
      databases.map(({ location }) => location),
      ['*/metadata/*.metadata.json'],
    ),
    ...patterns(
      context,
      others.flatMap(({ location }) => location ?? []),
      ['metadata/*.metadata.json'],
    ),
  ];
  const roots = jobs.flatMap(({ plan, access }) =>
    plan.source.kind === 'files' && access.secrets.length === 0 ? plan.source.root : [],
  );
  return [
    onOwnJobs(['glue:GetJob', 'glue:GetJobRuns'], context),
    {
      actions: ['glue:GetTable'],
      resources: paths.map((path) => localArn('glue', path)),
      reason: "The check looks up the tables of the project's databases, and reads none of their rows.",
    },
    { actions: READ_OBJECTS, resources: metadata.map(arnOf), reason: BY_DATABASE },
    ...readStateFiles(context, [RECEIPT_FILE, OUTCOME_FILE]),
    { actions: ['s3:PutObject'], resources: stateFiles(context, [FRESH_FILE]).map(arnOf), reason: BY_DATABASE },
    ...listFolders(context.fill(roots.sort())).map(({ conditions, ...listing }) =>
      (conditions?.StringLike?.['s3:prefix']?.length ?? 0) > MOST_PREFIXES ? listing : { ...listing, conditions },
    ),
    ...context.dataKeyStatements,
  ];
}

interface Pattern {
  /** Its ARN. */
  readonly bucket: string;
  readonly key: string;
}

function patterns(context: ProjectContext, folders: readonly string[], endings: readonly string[]): Pattern[] {
  return context.fill([...new Set(folders)].sort()).flatMap((folder) => {
    const address = parseS3(`${folder}/`);
    return address
      ? endings.map((end) => ({ bucket: bucketArn(address.bucket), key: literal(address.key) + end }))
      : [];
  });
}

function arnOf({ bucket, key }: Pattern): string {
  return `${bucket}/${key}`;
}
