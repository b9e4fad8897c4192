import { z } from 'zod';
import { someColumns } from './preparation';
import { defaulted, fields, freeMap, map, optional, required, textMap, verbatimMap } from './structure';
import { choice, commaNames, flag, integer, name, names, number, text, verbatim } from './values';

const glueJob = fields({
  name: optional(name, 'The name of the Glue job. `contractforge_<database>_<table>` if unstated.'),
  description: optional(text, 'The description of the Glue job.'),
  role_arn: optional(name, 'A role to use as it is. Each job gets its own if unstated.'),
  script_s3_uri: optional(name, 'A script location. Deployment always uses its own.'),
  glue_version: optional(name, '`5.0`, `5.1` or `6.0`. `5.1` if unstated.'),
  worker_type: optional(name, 'The size of a worker. `G.1X` if unstated.'),
  number_of_workers: optional(integer(1), 'How many workers. 2 if unstated.'),
  timeout_minutes: optional(integer(1), 'When Glue stops the job. 60 if unstated.'),
  max_retries: optional(integer(0), 'How often Glue starts a failed job again. 0 if unstated.'),
  execution_class: optional(choice('STANDARD', 'FLEX'), '`FLEX` runs on spare capacity, for less.'),
  auto_scaling: optional(flag, 'Lets Glue use fewer workers than `number_of_workers`.'),
  enable_job_bookmark: optional(flag, 'Whether an incremental source keeps its progress. Beats `job_bookmarks`.'),
  spark_conf: optional(verbatimMap, 'Spark settings.'),
  default_arguments: optional(verbatimMap, 'Further job arguments.'),
  connection_names: optional(commaNames, 'Glue connections, which put the job in a VPC.'),
  connections: optional(commaNames, 'Another name for `connection_names`.'),
  runtime_mode: optional(choice('library_runner'), 'How the job runs. There is one way.'),
});

const iceberg = fields({
  warehouse: optional(name, 'The `s3://` folder for tables. The project creates a bucket if unstated.'),
  table_properties: optional(verbatimMap, 'Iceberg table properties.'),
  partition_by: optional(names, 'Partition fields, such as `region`, `day(ts)` or `bucket(16, id)`.'),
  sort_order: optional(names, 'The order of rows in files, such as `id desc nulls last`.'),
});

const jobBookmarks = fields({
  enabled: optional(flag, 'Whether an incremental source keeps its progress.'),
  enable_job_bookmark: optional(flag, 'Another name for `enabled`.'),
});

// A comma that is followed by a comparison belongs to a version range, as in `pyarrow>=14,<20`.
const requirements = z.union([
  z.array(name),
  text.transform((list) =>
    list
      .split(/,(?!\s*[<>=!~])/)
      .map((item) => item.trim())
      .filter(Boolean),
  ),
]);

const dependencies = fields({
  additional_python_modules: optional(requirements, 'Python packages for Glue to install.'),
  python_modules: optional(requirements, 'Another name for `additional_python_modules`.'),
  extra_jars: optional(commaNames, 'Jars in S3, such as a JDBC driver.'),
  jars: optional(commaNames, 'Another name for `extra_jars`.'),
  extra_py_files: optional(commaNames, 'Python files in S3.'),
  py_files: optional(commaNames, 'Another name for `extra_py_files`.'),
});

/** What an environment sets for all contracts, and a contract overrides key by key. */
const shared = {
  glue_job: optional(glueJob, 'The Glue job.'),
  iceberg: optional(iceberg, 'The Iceberg table.'),
  job_bookmarks: optional(jobBookmarks, 'Turns progress on or off for incremental sources.'),
  dependencies: optional(dependencies, 'Libraries for the job.'),
  shared_job: optional(name, 'Steps with the same name here run in one Glue job, whose role is the union of theirs.'),
  acknowledge: optional(textMap, 'Review findings that are accepted: the code, and the reason.'),
  http: optional(
    fields({ allow_hosts: optional(names, 'Private or plain-HTTP hosts that HTTP sources may reach.') }),
    'Settings of HTTP and REST sources.',
  ),
};

const tableRead = fields({
  table: required(name, 'The table, as `database.table`.'),
  location: optional(name, "The table's `s3://` folder."),
});

const format = fields({
  date: optional(name, 'A Spark date pattern, such as `dd/MM/yyyy`.'),
  timestamp: optional(name, 'A Spark timestamp pattern.'),
  unit: optional(
    choice('days', 'seconds', 'milliseconds', 'microseconds', 'nanoseconds'),
    'What a number counts since 1970, where it stands for a date or a time.',
  ),
  decimal_separator: optional(verbatim, 'The character before the fraction.'),
  group_separator: optional(verbatim, 'The character between thousands.'),
});

export const awsExtensions = fields({
  ...shared,
  allow_empty: optional(flag, 'Lets an overwrite or a snapshot empty a table that has rows.'),
  keep_rejected_days: optional(integer(0), 'How long rejected records are kept for `repair replay`. 90 if unstated.'),
  changes: optional(
    fields({
      sequence_by: required(someColumns, "The column, or columns, whose highest value marks a key's latest change."),
      delete_when: optional(name, 'Spark SQL that is true for a row that deletes its key.'),
    }),
    'Applies a feed of changes in their own order, however they arrive. For `upsert` and `hash_diff_upsert`.',
  ),
  max_quarantined_ratio: optional(
    number(0, 1),
    'A run that would quarantine a greater share of its rows fails. 0.5 for an overwrite of a table with rows.',
  ),
  reads: optional(
    z.array(z.union([tableRead, name.transform((table): z.output<typeof tableRead> => ({ table }))])),
    'Tables that the job reads, where its SQL does not tell or their location is needed.',
  ),
  at_most_every: optional(name, 'Skips the step until this long after its last success, such as `1 day`.'),
  incremental: optional(
    z.union([flag, name]),
    'Reads only the rows of a table that changed since the last run. For a query, name that table.',
  ),
  group: optional(name, "The group that holds this step's resources, in a project too large for one stack."),
  formats: optional(map(format), 'How each column, or each dotted path into one, writes its dates or numbers.'),
  progress: optional(
    fields({
      generation: optional(name, 'Change this text to forget the stored progress.'),
      start_after: optional(name, 'Where to start when there is no progress.'),
      lookback: optional(name, 'How far behind the watermark to look for rows that came late.'),
    }),
    'Controls the progress of an incremental source.',
  ),
  files: optional(
    fields({ on_rewrite: optional(choice('fail', 'skip', 'reload'), 'What to do when a loaded file has changed.') }),
    'Settings of incremental files.',
  ),
  jdbc: optional(
    fields({ lookback: optional(name, "The lookback of a database's watermark. 15 minutes for a time, if unstated.") }),
    'Settings of JDBC sources.',
  ),
  msk: optional(
    fields({ cluster_arn: optional(name, 'The cluster that the job signs in to with IAM.') }),
    'Settings of Amazon MSK sources.',
  ),
  dqdl: optional(freeMap, 'Glue Data Quality settings. Rules run in Spark SQL, so they are not used.'),
  lake_formation: optional(freeMap, 'Lake Formation settings. They are not used.'),
  native_passthrough: optional(freeMap, 'Settings for a native connector. They are not used.'),
});

export const stateMachine = fields({
  state_machine_name: optional(name, "The name of the state machine. The project's name if unstated."),
  state_machine_arn: optional(name, 'A state machine that exists already.'),
  type: optional(choice('STANDARD', 'EXPRESS'), 'The kind of state machine. Only `STANDARD` can wait for Glue.'),
  role_arn: optional(name, 'A role to use as it is.'),
});

export const awsParameters = fields({
  region: optional(name, 'The region to deploy to.'),
  name_prefix: optional(text, 'Goes before every name and storage path, so that environments can share an account.'),
  ...shared,
  step_functions: optional(stateMachine, 'The state machine. `deployment.aws` in the project beats it.'),
  scheduler: optional(fields({ role_arn: optional(name, 'A role to use as it is.') }), 'The schedule.'),
  local: optional(
    fields({
      map: defaulted(
        map(name),
        {},
        'For each `s3://` or `https://` prefix, the path from the project root to read instead.',
      ),
    }),
    'Settings of local runs.',
  ),
});
