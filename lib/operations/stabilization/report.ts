import { allFindings } from '../../plan';
import { VIOLATED } from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import type { Gate } from './gate';
import type { Observations } from './observe';

export type StabilizationReport = ReturnType<typeof summarize>;

export type Classification =
  'STABLE_SUPPORTED_SURFACE' | 'RELEASE_CANDIDATE' | 'NOT_VALIDATED' | 'NOT_STABLE' | typeof VIOLATED;

const CRITERIA = [
  'release_candidate: no gate fails, and G1, G3 and G5 pass on evidence from anywhere.',
  'supported_surface_ready: a release candidate whose G2, G3 and G5 pass on evidence from AWS.',
  'stable_final: every gate passes, G2 to G6 on evidence from AWS.',
];

/** Draws the conclusions from the gates. */
export function summarize(plan: ProjectPlan, gates: readonly Gate[], seen: Observations | undefined) {
  const isFinal = (gate: Gate) => gate.status === 'PASS' && (!gate.needs_aws || gate.origin === 'aws');
  const all = (ids: readonly string[], test: (gate: Gate) => boolean) =>
    gates.every((gate) => !ids.includes(gate.id) || test(gate));
  const failed = gates.some(({ status }) => status === 'FAIL');
  const contracted = new Set(plan.steps.filter((step) => step.acceptance).map((step) => step.name));
  const acceptance = seen?.verdicts.filter((row) => contracted.has(String(row.task_key))) ?? [];
  const violated = acceptance.some(({ status }) => status === VIOLATED);
  const candidate = !failed && !violated && all(['G1', 'G3', 'G5'], ({ status }) => status === 'PASS');
  const final = candidate && gates.every(isFinal);
  const classes: [boolean, Classification][] = [
    [violated, VIOLATED],
    [failed, 'NOT_STABLE'],
    [final, 'STABLE_SUPPORTED_SURFACE'],
    [candidate, 'RELEASE_CANDIDATE'],
  ];
  const classification: Classification = classes.find(([holds]) => holds)?.[1] ?? 'NOT_VALIDATED';
  const reviews = allFindings(plan).filter((finding) => finding.acknowledged !== undefined);
  const success = gates.find(({ id }) => id === 'G3');

  return {
    adapter: 'contractforge-cdk',
    subtarget: 'aws_glue_iceberg',
    project: plan.name,
    environment_key: plan.environmentKey,
    generated_at: new Date().toISOString().replace(/\.\d+/, ''),
    classification,
    release_candidate: candidate,
    supported_surface_ready: candidate && all(['G2', 'G3', 'G5'], isFinal),
    stable_final: final,
    gates,
    acceptance,
    real_validation_projects: [{ name: plan.name, status: success?.origin === 'aws' ? success.status : 'NOT_RUN' }],
    accepted_review_boundaries: reviews.map(({ code, place, acknowledged }) => ({
      code,
      area: place.file,
      decision: 'ACKNOWLEDGED',
      reason: acknowledged,
    })),
    next_promotion_gates: gates.filter((gate) => !isFinal(gate)).map(({ id }) => id),
    stability_criteria: CRITERIA,
    waiver_registry: [...new Set(reviews.map(({ code }) => code))],
    evidence_manifest: gates.flatMap(({ id, origin, evidence }) =>
      origin ? [{ gate: id, origin, rows: evidence.length }] : [],
    ),
    steps: plan.steps.map(({ name, dependsOn, status, expectedResult }) => ({
      name,
      depends_on: dependsOn,
      planning_status: status,
      expected_result: expectedResult,
      runs: seen?.history.find((step) => step.name === name)?.runs ?? [],
    })),
    quality: seen?.quality ?? [],
    cost: seen ? { currency: seen.cost.currency, groups: seen.cost.groups, total: seen.cost.total } : null,
  };
}
