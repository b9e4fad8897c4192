export {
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
export { ProjectFolder } from './files/project-folder';
export { loadProject } from './load/load-project';
export type { FilledValue, LoadedProject, LoadedStep, LoadOptions, Located } from './loaded-project';
export { likelyName, nearestName, suggestName } from './nearest';
export { LOAD_FINDINGS, type Place, type Problem } from './problem';
export type { AcceptanceContract } from './schema/acceptance';
export type { Environment } from './schema/environment';
export type { Contract } from './schema/ingestion';
export type { Project, Step } from './schema/project';
export type { Source } from './schema/source';
export { readFlag } from './schema/values';
export { type Mode, modeNamed } from './schema/write-policy';
export { traitsOf, WRITE_MODES } from './write-modes';
