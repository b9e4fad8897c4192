import type { Command } from 'commander';
import type { Declare } from './declare';
import { flag, inertFlag, listFlag, mandatory, numberFlag, pairsFlag, withDefault } from './flag';
import { athenaFlags, awsFlags, environmentFlags, evidenceFlags, localFlags, localSourceFlags } from './flags';

const jobName = () => mandatory(flag('--job-name <name>', 'the Glue job'));
const runId = () => mandatory(flag('--run-id <id>', "Glue's id for the run"));
const ceiling = () => numberFlag('--max-estimated-cost-usd <usd>', 'refuse to run if the cost ceiling is higher');
const rate = () => numberFlag('--dpu-hour-usd <usd>', 'the price of a DPU-hour in the ceiling (default: 0.44)');
const viaMachine = ['local', 'direct'];

export function declareRunning(program: Command, declare: Declare): void {
  declare(
    'run-project <project>',
    "Run a project's steps in dependency order",
    listFlag('--step <name>', 'run only this step'),
    flag('--accept-expected-failures', 'let a step with `expected_result: failed` fail'),
    flag('--force', 'start every job, even if nothing has changed or `at_most_every` has not passed'),
    flag('--direct', 'start the Glue jobs from here, not through the state machine').conflicts('local'),
    inertFlag('--run-orchestration', 'start the state machine (the default on AWS)').conflicts(viaMachine),
    flag('--wait', 'wait for the state machine; direct and local runs always wait'),
    inertFlag('--wait-orchestration', 'the same as --wait').conflicts(viaMachine).implies({ wait: true }).hideHelp(),
    flag('--resume <execution>', 'run what a failed execution left undone').conflicts([...viaMachine, 'step']),
    inertFlag('--run', 'accepted and ignored: this command always runs').hideHelp(),
    flag('--record-cost-evidence', "record each run's DPU-seconds afterwards").conflicts('local'),
    flag('--audit-evidence', 'audit the evidence afterwards'),
    flag('--dry-run', 'show the steps and the cost ceiling, and run nothing'),
    flag('--summary-only', "leave each job's settings out of a dry run"),
    ceiling(),
    rate(),
    evidenceFlags(),
    localSourceFlags(),
  );
  declare('status <project>', "Show each step's last run, its rejected rows and whether it is late", evidenceFlags());
  declare(
    'repair <kind> <project>',
    "Mend a step's table: replay, backfill, undo, rebuild or erase",
    mandatory(flag('--step <name>', 'the step')),
    flag('--execute', 'really do it; without this flag, only show what would be done'),
    flag('--column <name>', 'backfill: the date or time that places a row in the range'),
    flag('--from <time>', 'backfill: the start of the range'),
    flag('--to <time>', 'backfill: its end, which is not included'),
    flag('--every <length>', "backfill: commit in windows of this length, such as '1 month'"),
    flag('--allow-loss', 'backfill, rebuild: drop stored rows that the source no longer gives'),
    flag('--run <id>', 'undo: go back to before this run (default: the last load)'),
    flag('--where <sql>', 'erase: the rows to remove'),
    environmentFlags(),
    localFlags(),
    localSourceFlags(),
    awsFlags(),
  );
  declare('query <sql>', 'Run Spark SQL on the local tables, named database.table', localFlags());
  program.commandsGroup('Now and then:');
  declare('sources', 'List the source types, and what each needs');
  declare(
    'smoke <project>',
    'Run a deployed project and audit it, under a cost ceiling',
    flag('--execute', 'really run it; without this flag, only show what would run'),
    withDefault(ceiling(), 5),
    rate(),
    environmentFlags(),
    awsFlags(),
    athenaFlags(),
  );
  declare(
    'start-glue-job',
    'Start one Glue job',
    jobName(),
    pairsFlag('--argument <key=value>', 'a job argument'),
    flag('--wait', 'wait for the run to end'),
    awsFlags(),
  );
  declare('glue-job-status', 'Show the state of one Glue run', jobName(), runId(), awsFlags());
  declare('wait-glue-job', 'Wait for one Glue run to end', jobName(), runId(), awsFlags());
}
