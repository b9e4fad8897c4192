import { dotted } from '../names/names';
import { breaking, type Change, harmless, type Verdict } from './change';
import { diffStep } from './diff-step';
import { differences } from './differences';
import { ColumnComparison } from './lock-changes';
import { credentialFilter, type ProjectVersion, type StepVersion } from './version';

/** What changed between two versions of a project, and what that means. Without `before`, everything is new. */
export function diffProjects(before: ProjectVersion | undefined, after: ProjectVersion): Change[] {
  const changes = before ? diffSettings(before, after) : [];
  const columns = new ColumnComparison(before, after);
  const removed = new Map([...(before?.steps ?? [])].filter(([name]) => !after.steps.has(name)));
  const removedByTarget = new Map([...removed.values()].map((step) => [targetOf(step), step]));

  for (const [name, step] of after.steps) {
    const renamed =
      before?.steps.has(name) || targetOf(step) === undefined ? undefined : removedByTarget.get(targetOf(step));
    if (renamed !== undefined && removed.delete(renamed.plan.name)) {
      changes.push({
        step: name,
        path: 'name',
        before: renamed.plan.name,
        after: name,
        ...harmless('Renames the step; its table and progress stay.'),
      });
    }
    const earlier = before?.steps.get(name) ?? renamed;
    changes.push(...diffStep(name, earlier, step), ...columns.changes(earlier, step));
  }
  return [...changes, ...[...removed].flatMap(([name, step]) => diffStep(name, step, undefined))];
}

function targetOf({ plan }: StepVersion): string | undefined {
  return plan.target && dotted(plan.target);
}

/** Defaults and parameters are left out: they show in the contracts that they reach. */
function settingsOf({ loaded }: ProjectVersion): object {
  const { name, schedule, deployment } = loaded.project.value;
  const { evidence, artifacts, capabilities, parameters } = loaded.environment.value;
  return { name, schedule, deployment, evidence, artifacts, capabilities, parameters };
}

function diffSettings(before: ProjectVersion, after: ProjectVersion): Change[] {
  // The credential check knows these settings by the place that they have in a contract.
  const clean = credentialFilter(
    ...[before, after].map(({ loaded }) => ({ extensions: loaded.environment.value.parameters })),
  );
  return differences(settingsOf(before), settingsOf(after)).map((difference) => {
    const path = difference.path.join('.');
    return {
      step: null,
      path,
      before: clean(difference.before),
      after: clean(difference.after),
      ...judgeSetting(path),
    };
  });
}

function judgeSetting(path: string): Verdict {
  if (path === 'name')
    return breaking('Renames the stack, so the new one does not own the databases and storage of the old.');
  if (path === 'parameters.aws.region')
    return breaking('Deploys to another region, whose catalog has none of the tables.');
  if (path.startsWith('schedule.')) return harmless('Changes when the project runs.');
  if (path.endsWith('role_arn') || path.endsWith('allow_hosts'))
    return harmless('New permissions may come with this setting.');
  return harmless('Changes a setting of the deployment.');
}
