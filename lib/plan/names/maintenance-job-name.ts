import type { ProjectPlan } from '../project-plan';

/** The Glue job that maintains a project's tables. */
export function maintenanceJobName(plan: Pick<ProjectPlan, 'orchestration'>): string {
  return `${plan.orchestration.stateMachineName}_maintenance`;
}
