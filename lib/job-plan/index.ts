/* All that TypeScript and the runner agree on. `npm run generate` writes a Python module for each file here. */

export * from './addresses';
export * from './backfill';
export * from './changes';
export * from './check';
export * from './column-check';
export * from './conversion';
export * from './database-types';
export * from './evidence';
export * from './files';
export * from './formats';
export * from './http';
export * from './incremental';
export * from './jdbc';
export * from './job';
export * from './kafka';
export * from './ordering';
export * from './preparation';
export * from './quality';
export * from './redaction';
export * from './repair';
export * from './sources';
export * from './state';
export * from './tables';
export * from './upkeep';
export * from './watermark';
export * from './write';
