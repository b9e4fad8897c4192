import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { synthesizedJobs } from '../operations/stabilization/assembly';
import { reportHtml } from '../operations/stabilization/html/page';
import type { StabilizationReport } from '../operations/stabilization/report';
import { type StabilizationInputs, stabilizationReport } from '../operations/stabilization/stabilization-report';
import type { ProjectPlan } from '../plan/project-plan';
import type { CommandContext, CommandResult, Section } from './command';
import { DEFAULT_STATE_DIR } from './command';
import type { Backend } from './support/backend';
import { type ProjectOptions, planOf } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

interface Options extends ProjectOptions, BackendOptions, StabilizationInputs {
  readonly offline?: boolean;
  readonly strictFinal?: boolean;
  readonly html?: string;
}

const DEFAULT_ASSEMBLY = 'cdk.out';

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const plan = planOf(options);
  const inputs = { ...options, assembly: options.assembly ?? defaultAssembly(plan) };
  const withoutEvidence =
    options.offline ||
    plan.status === 'UNSUPPORTED' ||
    (options.local && !existsSync(options.stateDir ?? DEFAULT_STATE_DIR));
  const report = withoutEvidence
    ? await stabilizationReport(plan, inputs)
    : await withBackend(options, context, { plan }, (backend) =>
        stabilizationReport(plan, { ...inputs, ...sources(backend) }),
      );
  if (options.html) {
    mkdirSync(dirname(options.html), { recursive: true });
    writeFileSync(options.html, reportHtml(report));
    context.log(`Wrote ${options.html}`);
  }
  const failed = report.gates.some(({ status }) => status === 'FAIL') || (options.strictFinal && !report.stable_final);
  return { json: report, sections: sections(report), failed };
}

/** The CDK's usual output folder, unless it holds only other projects. */
function defaultAssembly(plan: ProjectPlan): string | undefined {
  if (!existsSync(join(DEFAULT_ASSEMBLY, 'manifest.json'))) return undefined;
  return synthesizedJobs(plan, DEFAULT_ASSEMBLY).some(({ template }) => template) ? DEFAULT_ASSEMBLY : undefined;
}

function sources({ store, platformRuns, session }: Backend): StabilizationInputs {
  if (!session) return { store };
  // Loaded here, so that a local report loads no AWS SDK.
  const {
    deploymentGate,
  }: typeof import('../operations/stabilization/deployment-gate') = require('../operations/stabilization/deployment-gate');
  return { store, platformRuns, checkDeployment: (jobs) => deploymentGate(jobs, session) };
}

function sections({
  project,
  classification,
  gates,
  acceptance,
  next_promotion_gates: open,
}: StabilizationReport): Section[] {
  const failures = gates.filter(({ status, evidence }) => status === 'FAIL' && evidence.length > 0);
  const verdictColumns = ['task_key', 'status', 'windows_observed', 'converged_at'];
  return [
    { title: `${project}: ${classification}`, rows: gates, columns: ['id', 'name', 'status', 'origin', 'summary'] },
    ...(acceptance.length > 0 ? [{ title: 'Acceptance', rows: acceptance, columns: verdictColumns }] : []),
    ...failures.map(({ id, name, evidence }) => ({ title: `${id} ${name}`, rows: evidence })),
    {
      lines: [
        open.length > 0 ? `Not final: ${open.join(', ')}. G2 to G6 take evidence from AWS.` : 'Every gate is final.',
      ],
    },
  ];
}
