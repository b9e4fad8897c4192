import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatPath, LOAD_FINDINGS, valueAt } from '../../../lib/contract';
import { jsonSchemaOf } from '../../../lib/generate/json-schemas';
import { accessChanges } from '../../../lib/operations/governance/access-changes';
import { catalogMarks } from '../../../lib/operations/governance/catalog-marks';
import { allFindings, planProject } from '../../../lib/plan';
import { alertSettings } from '../../../lib/plan/pipeline/alert-settings';
import { writeFiles } from '../support';
import { leafFields, samples, withField } from './fields';
import { FILES, SETTINGS, VALUES } from './settings';

/** Fields whose whole effect is to be recorded in the evidence. Any other must do more than that. */
const LABELS = new RegExp(
  '^(description|owner|domain|sla|tags|runtime_parameters|applied_presets|layer|naming\\..*|_metadata\\..*' +
    '|parent_run_id|run_group_id|master_job_id|master_run_id|source\\.(name|system|connection)|operations\\..*)$',
);

/** Fields that this test cannot judge, each with the reason. */
const EXEMPT = [
  [/(^|\.)(annotations|operations|access)\.(target|_metadata)\./, 'Checked against the ingestion file while loading.'],
  [/^(adapter|.*\.runtime_mode|.*\.cast_input)$/, 'Its one allowed value is what always happens.'],
  [/\.tmp_schema$/, 'Reaches only custom transforms, which are refused.'],
  [/^source\.connection_path$/, 'Loading replaces it with the fields of that file.'],
  [/^transform\.shape\./, "Loading makes it 'shape', whose fields are judged."],
  [/^defaults\.(adapters\.aws\.)?(operations|annotations)\./, 'Copied into contracts, whose fields are judged.'],
  [
    /^(access\.(access_policy\.)?(mode|on_drift|revoke_unmanaged)|annotations\.policy)$/,
    'Read by the governance commands.',
  ],
];

const MALFORMED = [LOAD_FINDINGS.invalidValue, LOAD_FINDINGS.missingField, LOAD_FINDINGS.unknownField].map(
  ({ code }) => code,
);
const root = writeFiles({});
const outcomes = new Map();

/** What a project does. Undefined if its files don't fit the schemas, which would say nothing about a field's effect. */
function outcome(files) {
  const id = JSON.stringify(files);
  if (!outcomes.has(id)) outcomes.set(id, planFiles(files));
  return outcomes.get(id);
}

function planFiles(files) {
  rmSync(join(root, FILES.acceptance), { force: true });
  writeFiles(
    Object.fromEntries(Object.entries(files).map(([kind, data]) => [FILES[kind], JSON.stringify(data)])),
    root,
  );
  const plan = planProject({ projectFile: join(root, FILES.project) });
  const findings = allFindings(plan);
  if (findings.some(({ code }) => MALFORMED.includes(code))) return undefined;

  const { annotations, access } = plan.steps[0]?.job?.contract ?? {};
  const governance = [
    catalogMarks(annotations),
    access && accessChanges(access, [], []),
    plan.steps.map(alertSettings),
  ];
  // The plan carries the contract and its labels along, so they would make every field look effective.
  const effect = JSON.stringify([plan, governance], (key, value) =>
    ['contract', 'labels', 'findings'].includes(key) ? undefined : value,
  );
  return {
    effect: effect + findings.map(({ code }) => code),
    labels: JSON.stringify(plan.steps[0]?.job?.plan.evidence.labels),
    flagged: findings.map(({ place }) => place.path),
  };
}

function matters(kind, field, setting) {
  const name = formatPath(field.path);
  const seen = new Set();
  for (const value of [undefined, ...(VALUES.find(([pattern]) => pattern.test(name))?.[1] ?? samples(field.schema))]) {
    const result = outcome({ ...setting, [kind]: withField(setting[kind], field, value) });
    if (result === undefined) continue;
    const covers = (path) =>
      (path === name || path.includes('.')) &&
      `${name}.`.replaceAll('[', '.').startsWith(`${path}.`.replaceAll('[', '.'));
    if (value !== undefined && result.flagged.some(covers)) return true;
    seen.add(kind === 'ingestion' && LABELS.test(name) ? result.effect + result.labels : result.effect);
    if (seen.size > 1) return true;
  }
  return false;
}

/** Saves time: a field most likely matters where its neighbours are stated. */
function likeliestFirst(kind, { path }, settings) {
  const depth = (setting) =>
    path.filter((_, index) => valueAt(setting[kind], path.slice(0, index + 1)) !== undefined).length;
  return settings.toSorted((a, b) => depth(b) - depth(a));
}

describe.each(Object.entries(SETTINGS))('%s files', (kind, settings) => {
  test('the projects that fields are tried in are valid', () => {
    const refused = settings.filter((setting) => (outcome(setting)?.effect ?? 'UNSUPPORTED').includes('UNSUPPORTED'));
    expect(refused).toEqual([]);
  });

  test('every field changes the plan, is a recorded label, or raises a finding', () => {
    const schema = jsonSchemaOf(kind);
    const fields = leafFields(schema.anyOf?.[0] ?? schema);
    const judged = fields.filter(({ path }) => !EXEMPT.some(([pattern]) => pattern.test(formatPath(path))));
    const ignored = judged.filter(
      (field) => !likeliestFirst(kind, field, settings).some((setting) => matters(kind, field, setting)),
    );
    expect(judged.length).toBeGreaterThan(5);
    expect(ignored.map(({ path }) => formatPath(path))).toEqual([]);
  });
});
