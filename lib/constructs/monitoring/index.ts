export { AlertTopic } from './alert-topic';
export type { MaintenanceOptions } from './maintenance-options';
export { Operations } from './operations';
