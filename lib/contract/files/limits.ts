/** Bounds on one file, far above real use. Past them, loading refuses at once. */
export const LIMITS = {
  fileBytes: 8 * 1024 * 1024,
  depth: 64,
  aliases: 10_000,
  /** What aliases, or parameters, may add to a file. Each value weighs its characters plus `VALUE_WEIGHT`. */
  expansion: 8 * 1024 * 1024,
} as const;

export const VALUE_WEIGHT = 32;
