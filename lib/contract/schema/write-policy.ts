import { choice, fold, leaf } from './values';

const MODES = {
  append: 'scd0_append',
  overwrite: 'scd0_overwrite',
  upsert: 'scd1_upsert',
  merge_current: 'scd1_upsert',
  hash_diff_upsert: 'scd1_hash_diff',
  historical: 'scd2_historical',
  snapshot_reconcile_soft_delete: 'snapshot_soft_delete',
} as const;

/** A write mode by its canonical name. */
export type Mode = (typeof MODES)[keyof typeof MODES] | `custom:${string}`;

const byName = new Map<string, Mode>([
  ...Object.entries(MODES),
  ...Object.values(MODES).map((name) => [name, name] as const),
]);
const choices = [...byName.keys()];

export function modeNamed(name: string): Mode | undefined {
  return byName.get(name);
}

/** The name that contracts usually give a mode: `upsert` for `scd1_upsert`. */
export function plainModeName(canonical: string): string {
  return choices.find((name) => byName.get(name) === canonical) ?? canonical;
}

export const mode = leaf<Mode>(
  { expected: 'a write mode', choices },
  { anyOf: [{ enum: choices }, { type: 'string', pattern: '^custom:.|\\{\\{' }] },
  (value) => {
    const word = typeof value === 'string' ? value.trim() : '';
    return /^custom:./i.test(word) ? `custom:${word.slice('custom:'.length)}` : modeNamed(fold(word));
  },
);

export const schemaPolicy = choice('permissive', 'additive_only', 'strict');
export const onQualityFail = choice('fail', 'warn', 'quarantine');
