export { SOURCE_FINDINGS } from './findings';
export { planSource, SOURCE_KINDS } from './plan-source';
export type { PlannedSource } from './planned-source';
export type { SourceKind } from './source-kind';
