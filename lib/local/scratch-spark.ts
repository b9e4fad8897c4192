import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LocalSpark, type LocalSparkOptions } from './local-spark';

/**
 * Gives `work` a Spark whose tables last no longer than it does. `options` takes a folder that is removed with them.
 * The folder stays if Spark stops, since the error names the log in it.
 */
export async function withScratchSpark<T>(
  options: (folder: string) => Omit<LocalSparkOptions, 'stateDir'>,
  work: (spark: LocalSpark, folder: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'contractforge-'));
  let spark: LocalSpark | undefined;
  let holdsLog = false;
  try {
    spark = await LocalSpark.start({ ...options(folder), stateDir: join(folder, 'state') });
    return await work(spark, folder);
  } catch (error) {
    holdsLog = (error as Error).message.includes('spark.log');
    throw error;
  } finally {
    await spark?.close();
    if (!holdsLog) rmSync(folder, { recursive: true, force: true });
  }
}
