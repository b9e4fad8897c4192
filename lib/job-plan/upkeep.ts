/* The limits by which the upkeep job works, and by which the check tells whether it has work. */

/** How long snapshots stay, and how many stay whatever their age. */
export const SNAPSHOT_DAYS = 7;
export const SNAPSHOTS_KEPT = 10;

/** Longer than Glue lets any run last, so a file or branch this old belongs to no live run. */
export const LEFTOVER_DAYS = 8;

/** Fewer small data files in a partition, or manifests in a table, aren't worth a rewrite. */
export const MIN_FILES = 10;
