import { resolve } from 'node:path';
import { type Environment, LOAD_FINDINGS } from '../../contract';
import { checkAcknowledgements } from '../findings/acknowledge';
import { type Report, under } from '../findings/report';
import { checkKnownAtSynth, checkName, checkS3Location, NAME_RULES } from '../names/aws-values';
import { glueName, prefixedDatabase, prefixedFolder } from '../names/names';
import { checkCredentials } from '../placeholders/credentials';
import type { ProjectPlan } from '../project-plan';
import { checkCapabilities } from './capabilities';

/** What the environment settles for the project as a whole. Its settings for jobs are checked with each contract. */
export function planEnvironment(
  environment: Environment,
  root: string,
  report: Report,
): Pick<ProjectPlan, 'region' | 'artifacts' | 'localMap'> {
  const { region, name_prefix: prefix = '', acknowledge = {}, local, iceberg } = environment.parameters.aws;
  const reportAws = under(report, 'parameters', 'aws');
  if (prefix !== '') checkName(NAME_RULES.prefix, prefix, ['name_prefix'], reportAws);
  if (region !== undefined && !/^[a-z]{2,4}(?:-[a-z]+)+-\d+$/.test(region)) {
    reportAws(LOAD_FINDINGS.invalidValue, ['region'], `'${region}' is not a region.`, "Use one such as 'eu-west-1'.");
  }
  if (iceberg?.warehouse) checkS3Location(iceberg.warehouse, ['iceberg', 'warehouse'], reportAws);
  checkAcknowledgements(acknowledge, under(reportAws, 'acknowledge'));
  checkEvidence(environment.evidence, prefix, under(report, 'evidence'));
  checkCapabilities(environment, report);
  checkDescriptiveMaps(environment, report);
  return {
    region,
    artifacts: planArtifacts(environment.artifacts, prefix, under(report, 'artifacts')),
    localMap: planLocalMap(local?.map ?? {}, root, under(reportAws, 'local', 'map')),
  };
}

function checkEvidence({ database, schema, catalog }: Environment['evidence'], prefix: string, report: Report): void {
  const name = database ?? schema;
  const path = [database === undefined ? 'schema' : 'database'];
  checkKnownAtSynth(name, path, report);
  if (name) checkName(NAME_RULES.database, prefixedDatabase(prefix, glueName(name)), path, report);
  if (schema !== undefined && schema !== name) {
    report(LOAD_FINDINGS.ignored, ['schema'], "'database' names the evidence database already.", 'Keep one of them.');
  }
  if (catalog && !/^(?:glue(?:_catalog)?|awsdatacatalog)$/i.test(catalog)) {
    const message = "Evidence is kept in the Glue Data Catalog, and 'catalog' is no part of its database's name.";
    report(LOAD_FINDINGS.ignored, ['catalog'], message, 'Remove it.');
  }
}

function planArtifacts(artifacts: Environment['artifacts'], prefix: string, report: Report): ProjectPlan['artifacts'] {
  const uri = artifacts.uri ?? artifacts.path;
  const path = [artifacts.uri === undefined ? 'path' : 'uri'];
  if (uri) checkS3Location(uri, path, report);
  checkKnownAtSynth(uri, path, report);
  if (artifacts.path !== undefined && artifacts.path !== uri) {
    report(LOAD_FINDINGS.ignored, ['path'], "'uri' names the folder already.", 'Keep one of them.');
  }
  if (artifacts.layout) {
    report(LOAD_FINDINGS.ignored, ['layout'], 'Assets are named by their content, in one folder.', 'Remove it.');
  }
  if (artifacts.include_rendered_artifacts === false) {
    const message = 'Job plans are always published, since the jobs read them.';
    report(LOAD_FINDINGS.ignored, ['include_rendered_artifacts'], message, 'Remove it.');
  }
  return {
    uri: uri && `${prefixedFolder(prefix, uri)}/`,
    includeContractBundle: artifacts.include_contract_bundle ?? false,
    includeNormalizedContract: artifacts.include_normalized_contract ?? false,
    includeManifest: artifacts.include_manifest ?? false,
  };
}

function planLocalMap(map: Readonly<Record<string, string>>, root: string, report: Report): ProjectPlan['localMap'] {
  for (const prefix of Object.keys(map).filter((key) => !/^(?:s3|https?):\/\/./.test(key))) {
    const fix = "Start it with 's3://' or 'https://'.";
    report(LOAD_FINDINGS.invalidValue, [prefix], 'Only S3 and HTTP addresses can be mapped.', fix);
  }
  return Object.fromEntries(Object.entries(map).map(([prefix, path]) => [prefix, resolve(root, path)]));
}

/** The values that describe what happens anyway. */
const TRUE_DESCRIPTION = /^(?:aws_)?(?:glue(?:_spark|_iceberg)?|secrets_?manager|cdk|cloudformation)$/i;

function checkDescriptiveMaps({ runtime, deployment, secrets }: Environment, report: Report): void {
  const fixes = {
    runtime: "Job settings go under 'parameters.aws.glue_job'.",
    deployment: "State machine settings go under 'parameters.aws.step_functions'.",
    secrets: "Secrets come from Secrets Manager, by the id in each '{{ secret:<id>/<key> }}'.",
  };
  const maps = { runtime, deployment, secrets };
  checkCredentials(maps, report);
  for (const section of ['runtime', 'deployment', 'secrets'] as const) {
    for (const [key, value] of Object.entries(maps[section] ?? {})) {
      if (typeof value === 'string' && TRUE_DESCRIPTION.test(value)) continue;
      report(LOAD_FINDINGS.ignored, [section, key], 'Nothing reads this setting.', fixes[section]);
    }
  }
}
