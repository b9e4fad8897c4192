import type { ProjectPlan } from '../project-plan';

/** The Athena workgroup that the stack creates, and that the commands query in. */
export function athenaWorkgroupName(plan: Pick<ProjectPlan, 'name'>): string {
  return `contractforge-${plan.name.replace(/[^\w.-]+/g, '-')}`;
}
