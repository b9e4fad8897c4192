/** USD for a DPU-hour of a standard Glue job in US regions. */
export const STANDARD_DPU_HOUR_USD = 0.44;

/** By kind of capacity, up to Glue 5.1 and on 6.0. An R worker is billed in M-DPUs, which have twice the memory. */
const PRICES = { standard: [STANDARD_DPU_HOUR_USD, 0.308], flex: [0.29, 0.203], memory: [0.52, 0.364] } as const;

/** The assumed price of a DPU-hour, or an M-DPU-hour. Estimates and ceilings use it unless given a price. */
export function listPrice(glueVersion: unknown, executionClass: unknown, workerType: unknown): number {
  const capacity = String(workerType).startsWith('R.') ? 'memory' : executionClass === 'FLEX' ? 'flex' : 'standard';
  return PRICES[capacity][glueVersion === '6.0' ? 1 : 0];
}

/** `G.4X` and `R.4X` are four DPUs, `G.025X` a quarter of one. Undefined for a type that we don't know. */
export function dpusPerWorker(workerType: string | undefined): number | undefined {
  if (workerType === 'Standard') return 1;
  if (workerType === 'G.025X') return 0.25;
  const size = /^[GRZ]\.([1-9]\d*)X$/.exec(workerType ?? '')?.[1];
  return size === undefined ? undefined : Number(size);
}

/** Rounded to a ten-thousandth, so that sums don't print as 0.30000000000000004. */
export function rounded(amount: number): number {
  return Math.round(amount * 10_000) / 10_000;
}
