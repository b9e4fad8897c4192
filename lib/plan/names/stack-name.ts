import type { ProjectPlan } from '../project-plan';

/** The name that `ContractForgeStack` takes in the bundled app. CloudFormation allows letters, digits and hyphens. */
export function stackName(plan: Pick<ProjectPlan, 'name'>): string {
  const name = plan.name.replace(/[^A-Za-z0-9]+/g, '-');
  return /^[A-Za-z]/.test(name) ? name : `contractforge-${name}`;
}
