export {
  byKey,
  type Data,
  type DataMap,
  type FieldPath,
  formatPath,
  isMap,
  Numeral,
  orderedRecord,
  type Scalar,
  toJsonText,
  valueAt,
} from './data';
export { stemOf } from './files/bundle-finder';
export { readDocument } from './files/document';
export { displayPath, startOf } from './files/positions';
export { ProjectFolder } from './files/project-folder';
export { loadChecked } from './load/load-checked';
export { loadProject } from './load/load-project';
export type { FilledValue, LoadedProject, LoadedStep, LoadOptions, Located } from './loaded-project';
export { likelyName, nearestName, suggestName } from './nearest';
export { kind, LOAD_FINDINGS, type Place, type Problem, type ProblemKind } from './problem';
export type { AcceptanceContract } from './schema/acceptance';
export {
  type ColumnLock,
  columnLock,
  LOCK_FORMAT,
  type LockedColumn,
  type LockedStep,
  type Origins,
} from './schema/column-lock';
export {
  type ContractTest,
  type ContractTests,
  contractTests,
  type Expectation,
  type Given,
  type GivenRow,
} from './schema/contract-test';
export type { Environment } from './schema/environment';
export type { Contract } from './schema/ingestion';
export type { Project, Step } from './schema/project';
export type { Source } from './schema/source';
export { readFlag } from './schema/values';
export { type Mode, modeNamed, plainModeName } from './schema/write-policy';
export { hasTimeline, traitsOf, WRITE_MODES } from './write-modes';
