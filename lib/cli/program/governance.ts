import type { Command } from 'commander';
import type { Declare } from './declare';
import { flag, listFlag } from './flag';
import { athenaFlags, awsFlags, environmentFlags, evidenceFlags } from './flags';

const step = () => listFlag('--step <name>', 'only this step');
const dryRun = () => flag('--dry-run', 'show the changes, and make none');
const onAws = () => [...environmentFlags(), ...awsFlags(), ...athenaFlags()] as const;

export function declareGovernance(program: Command, declare: Declare): void {
  program.commandsGroup('Governance:');
  declare(
    'apply-annotations <project>',
    'Write descriptions, tags and PII marks to the Glue Data Catalog',
    step(),
    dryRun(),
    flag('--catalog-id <account>', "the catalog's account (default: the caller's)"),
    flag('--no-skip-archive', 'keep the replaced table version in the catalog'),
    onAws(),
  );
  declare(
    'apply-lakeformation <project>',
    "Apply the contracts' grants, and report drift",
    step(),
    dryRun(),
    flag('--account-id <account>', "the catalog's account"),
    flag('--allow-data-cells-filters', 'create filters for row filters and column masks; needs --account-id'),
    onAws(),
  );
  declare(
    'record-operations <project>',
    "Record the contracts' ownership and service levels without a run",
    step(),
    flag('--run-id <id>', 'the id to record them under (default: a new one)'),
    flag('--database <name>', "an evidence database to use instead of the project's"),
    evidenceFlags(),
  );
}
