import type { Environment, Located } from '../../contract';
import { checkForbidden } from '../environment/capabilities';
import { checkAcknowledgements } from '../findings/acknowledge';
import { reporter, under } from '../findings/report';
import { bookmarkSwitch, planGlueSettings } from '../glue/settings';
import { planJob } from '../job/plan-job';
import { checkName, NAME_RULES } from '../names/aws-values';
import { checkCredentials } from '../placeholders/credentials';
import { deployValuesIn } from '../placeholders/deploy-values';
import { bindSparkSql } from '../tables/bind-sql';
import type { ProjectTables } from '../tables/project-tables';
import { bindSourceTable } from '../tables/source-table';
import { TableReads } from '../tables/table-reads';
import type { Draft } from './draft';
import { checkIntentions } from './intentions';

/** What a step needs to know of the rest of its project. */
export interface Surroundings {
  readonly environment: Located<Environment>;
  readonly tables: ProjectTables;
  readonly isScheduled: boolean;
}

/** Checks a step's contract, and adds its job and what it reads to the draft. */
export function planStepJob(draft: Draft, { environment, tables, isScheduled }: Surroundings): void {
  if (!draft.placed) return;
  const { contract, placement, report } = draft.placed;
  const { aws } = contract.extensions;
  const reportAws = under(report, 'extensions', 'aws');

  draft.credentials.push(...checkCredentials(contract, report));
  checkIntentions(contract, isScheduled, report);
  checkForbidden(draft.step.name, contract, environment.value, reporter(draft.findings, environment));
  checkAcknowledgements(aws.acknowledge ?? {}, under(reportAws, 'acknowledge'));
  if (aws.group) checkName(NAME_RULES.group, aws.group, ['group'], reportAws);

  const glue = planGlueSettings(aws, reportAws);
  const reads = new TableReads(contract, tables, placement.namePrefix, report);
  reads.readStated();
  const { plan, access } = planJob({
    ...placement,
    contract,
    stepName: draft.step.name,
    glue,
    bookmarks: bookmarkSwitch(aws, reportAws),
    report,
    expression: (sql, path) => bindSparkSql(sql, 'expression', path, reads),
    query: (sql, path) => bindSparkSql(sql, 'query', path, reads),
    sourceTable: () => bindSourceTable(contract.source, reads),
    tablesRead: () => reads.tables(),
  });

  const readPaths = [...new Set([...access.readPaths, ...reads.paths])];
  draft.readsFrom = reads.steps();
  draft.job = {
    plan,
    glue,
    access: { ...access, readPaths, readTables: reads.tables() },
    deployValues: deployValuesIn(plan),
    contract,
  };
}
