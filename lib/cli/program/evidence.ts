import type { Command } from 'commander';
import type { Declare } from './declare';
import { countFlag, flag, inertFlag, listFlag, numberFlag, withDefault } from './flag';
import { athenaFlags, awsFlags, environmentFlags, evidenceFlags } from './flags';

const database = () => flag('--database <name>', "an evidence database to use instead of a project's");
const lookback = () => withDefault(countFlag('--lookback-days <days>', 'how far back to look'), 30);
const rate = () => numberFlag('--dpu-hour-usd <price>', "the price of a DPU-hour (default: each job's list price)");

export function declareEvidence(program: Command, declare: Declare): void {
  program.commandsGroup('Evidence:');
  declare(
    'audit-evidence [project]',
    'Summarise the evidence, and check that it is complete',
    database(),
    lookback(),
    evidenceFlags(),
  );
  declare(
    'record-glue-cost <project>',
    'Record the DPU-seconds of finished Glue runs, once each',
    flag('--job-name <name>', 'only this job'),
    flag('--run-id <id>', 'only this Glue run; needs --job-name unless the project has one job'),
    environmentFlags(),
    awsFlags(),
    athenaFlags(),
  );
  declare(
    'cost-report [project]',
    'Show recorded cost, with failed and no-input runs apart',
    listFlag('--group-by <column>', 'table (the default), layer, owner, domain, mode, status or a source column'),
    rate(),
    withDefault(flag('--currency <code>', 'the currency of --dpu-hour-usd'), 'USD'),
    flag('--success-only', 'leave out runs that failed or were skipped'),
    countFlag('--limit <rows>', 'show only the dearest groups'),
    database(),
    lookback(),
    evidenceFlags(),
  );
  declare(
    'performance-report <project>',
    'Show the size, duration and cost of recent runs',
    listFlag('--step <name>', 'only this step'),
    withDefault(countFlag('--limit <runs>', 'the newest runs to show for each step'), 10),
    inertFlag('--run', 'accepted and ignored: the report always runs its query').hideHelp(),
    lookback(),
    evidenceFlags(),
  ).alias('benchmark-report');
  declare(
    'stabilization-report <project>',
    'Compute release gates G0 to G8 from tests, synthesis, deployment and evidence',
    listFlag('--test-results <file>', 'a JUnit XML or jest JSON report, for G0'),
    flag('--assembly <dir>', 'the output of `cdk synth`, for G1 and G2 (default: cdk.out, if there is one)'),
    flag('--parity <file>', "another adapter's row counts, for G6"),
    flag('--offline', 'read no evidence and call no AWS API').conflicts('local'),
    flag('--strict-final', 'exit 0 only if every gate passes, on evidence from AWS'),
    flag('--html <file>', 'also write the report as one self-contained page'),
    rate(),
    lookback(),
    evidenceFlags(),
  );
  declare(
    'ensure-evidence-tables [project]',
    'Create the evidence tables that are missing',
    database(),
    flag('--warehouse-uri <s3-uri>', "create them under <uri>/<database>.db (default: the database's location)"),
    flag('--skip-state', 'leave out the state and locks tables'),
    evidenceFlags(),
  );
  declare('cleanup-project <project>', 'List what removing a project takes; deletes nothing', environmentFlags());
}
