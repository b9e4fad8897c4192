export { ContractForgeProject } from './constructs/contractforge-project';
export { ContractForgeStack, type ContractForgeStackProps } from './constructs/contractforge-stack';
export { snapshotSerializer } from './constructs/jest-serializer';
export type { ContractJob } from './constructs/jobs/contract-job';
export type { RunnerJob } from './constructs/jobs/runner-job';
export type { MaintenanceOptions, Operations } from './constructs/monitoring';
export type { Orchestration } from './constructs/orchestration';
export type {
  ContractForgeProjectProps,
  GlueConnection,
  GlueDatabase,
  GlueSecurityConfiguration,
} from './constructs/project-props';
export type { Evidence } from './constructs/storage/evidence';
export type { Contract, FilledValue, Place } from './contract';
export type { JobPlan, TableName } from './job-plan';
export { formatFinding, type PlanOptions, planProject } from './plan';
export type {
  AcceptancePlan,
  AccessNeeds,
  DatabasePlan,
  Finding,
  GlueSettings,
  GlueVersion,
  OrchestrationPlan,
  PlanningStatus,
  ProjectPlan,
  SchedulePlan,
  StepJob,
  StepPlan,
} from './plan/project-plan';
