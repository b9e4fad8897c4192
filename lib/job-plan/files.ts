import type { FileFormatPlan } from './formats';

/** A source's `path`, taken apart. */
export interface FileLocation {
  readonly path: string;
  /** The file or folder to list: the path, or its folder above the first glob character. No trailing slash. */
  readonly root: string;
  /** Matches the start of what follows `root` in a file's name. */
  readonly glob?: string;
}

/** Which of the files under the root are read. A file must pass them all. */
export interface FileFilters {
  /** Python regular expressions, searched for in the file's name or in its path below the root. */
  readonly patterns: readonly { readonly regex: string; readonly on: 'name' | 'path' }[];
  /** If not, the only subfolders that are read are those named `name=value`. */
  readonly recursive: boolean;
  /** Milliseconds since the epoch. */
  readonly modifiedAfter?: number;
  readonly modifiedBefore?: number;
  readonly maxListed?: number;
}

export interface FileSourcePlan extends FileLocation, FileFilters {
  readonly kind: 'files';
  /** Folders named `name=value` below this one become columns. */
  readonly partitionsBelow?: string;
  /** Whether a table that exists gains such a column only if the contract names it. */
  readonly partitionsWhereNamed: boolean;
  readonly incremental: boolean;
  /** The most files in one run. */
  readonly maxFiles?: number;
  readonly onRewrite?: 'fail' | 'skip' | 'reload';
  readonly format: FileFormatPlan;
}
