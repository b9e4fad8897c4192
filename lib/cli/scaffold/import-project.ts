import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadProject, readDocument, valueAt } from '../../contract';
import { readSecrets } from '../../local/secrets-file';
import { openStateFolder } from '../../local/state-folder';
import { allFindings, formatFinding, isRefusal, planProject } from '../../plan';
import { type CommandContext, type CommandResult, DEFAULT_STATE_DIR, UsageError } from '../command';
import { emptyProject, LANDING, writeProject } from '../support/starter-project';
import { additionsFor } from './add-steps';
import { DATABASE_URL, type DatabaseOptions, fromDatabase } from './from-database';
import { fromFile, type Landing } from './from-file';
import type { Imported } from './imported';
import { fromOdcs } from './odcs/from-odcs';

export interface ImportOptions extends DatabaseOptions {
  readonly from: string;
}

const SECRETS_FILE = `${DEFAULT_STATE_DIR}/secrets.json`;

/** Writes contracts for what `--from` names, into the project in `folder` or else into a new one. */
export async function importProject(
  folder: string,
  name: string,
  options: ImportOptions,
  context: CommandContext,
): Promise<CommandResult> {
  const existing = ['yaml', 'yml', 'json'].map((extension) => join(folder, `project.${extension}`)).find(existsSync);
  const imported = await importFrom(options, landingOf(existing), context);

  const frame = existing ? [] : writeProject(folder, emptyProject(name, folder));
  const projectFile = existing ?? join(folder, 'project.yaml');
  const planning = { projectFile, environment: defaultEnvironment(projectFile) };
  let additions: ReturnType<typeof additionsFor>;
  try {
    additions = additionsFor(imported, loadProject(planning), planProject(planning));
  } catch (error) {
    for (const path of frame) rmSync(join(folder, path));
    throw error;
  }
  const { steps, skipped, created, extended } = additions;
  if (steps.length === 0) throw new Error(`The project has ${skipped.join(', ')} already. Nothing was written.`);
  for (const [path, content] of Object.entries({ ...created, ...extended })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { flag: path in created ? 'wx' : 'w' });
  }
  if (imported.secrets) keepSecrets(folder, imported.secrets);

  const plan = planProject(planning);
  const findings = [...imported.findings, ...allFindings(plan).filter(isRefusal)];
  for (const finding of findings) context.log(formatFinding(finding));
  const files = [...frame, ...Object.keys(created), ...(imported.secrets ? [SECRETS_FILE] : [])];
  const secrets = imported.secrets ? ` --secrets ${SECRETS_FILE}` : imported.connections ? ' --secrets FILE' : '';
  const next = ['plan project.yaml', 'test project.yaml --update', `run-project project.yaml --local${secrets}`].map(
    (command) => `npx contractforge-cdk ${command}`,
  );
  return {
    json: { project: plan.name, directory: folder, files, steps, skipped, findings, next },
    sections: [
      {
        title: `Added ${steps.length} ${steps.length === 1 ? 'step' : 'steps'} to ${plan.name} in ${folder}`,
        lines: files,
      },
      ...(skipped.length > 0 ? [{ title: 'Left out, because the project has them', lines: skipped }] : []),
      { title: 'Next, in that folder', code: next.join('\n') },
    ],
    failed: plan.status === 'UNSUPPORTED',
  };
}

function importFrom(options: ImportOptions, landing: Landing, context: CommandContext): Imported | Promise<Imported> {
  const { from } = options;
  if (DATABASE_URL.test(from)) return fromDatabase(from, options, context);
  if (options.schema !== undefined || options.secrets !== undefined)
    throw new UsageError('--schema and --secrets are for a database.');
  if (!statSync(from, { throwIfNoEntry: false })?.isFile()) {
    // An address may hold a password, so it is not repeated.
    const cause = from.includes('://') ? 'This kind of address is not read' : `${from} is not a file`;
    throw new UsageError(`${cause}. --from takes a sample file, an ODCS file, or a URL that starts with 'jdbc:'.`);
  }
  const isContract =
    /\.ya?ml$/i.test(from) ||
    (/\.json$/i.test(from) &&
      statSync(from).size < 2 ** 23 &&
      /"kind"\s*:\s*"DataContract"/.test(readFileSync(from, 'utf8')));
  return isContract ? fromOdcs(from, landing.written) : fromFile(from, landing, context);
}

/** `aws`, or else the first. */
function defaultEnvironment(projectFile: string): string | undefined {
  const keys = Object.keys(loadProject({ projectFile }).project.value.environments);
  return keys.includes('aws') ? 'aws' : keys[0];
}

function landingOf(projectFile: string | undefined): Landing {
  const written = '{{ parameter:landing }}';
  if (projectFile === undefined) return { written, address: LANDING };
  const { environmentFile } = loadProject({ projectFile, environment: defaultEnvironment(projectFile) });
  const stated = environmentFile && valueAt(readDocument(environmentFile, [])?.data, ['parameters', 'landing']);
  return typeof stated === 'string' && /^s3:\/\/[^{]*[^/{]$/.test(stated)
    ? { written, address: stated }
    : { written: LANDING, address: LANDING };
}

/** In the state folder, which git ignores. A secret that is there already stays as it is. */
function keepSecrets(folder: string, secrets: object): void {
  openStateFolder(join(folder, DEFAULT_STATE_DIR));
  const file = join(folder, SECRETS_FILE);
  const earlier = existsSync(file) ? readSecrets(file) : {};
  writeFileSync(file, `${JSON.stringify({ ...secrets, ...earlier }, null, 2)}\n`, { mode: 0o600 });
}
