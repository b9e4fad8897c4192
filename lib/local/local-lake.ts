import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { TableName } from '../job-plan';
import type { Lake, ListedFile } from '../operations/check/lake';
import type { LocalSpark } from './local-spark';

/** What the check sees of a local run: the folders that stand in for S3, and local Spark's catalog. */
export class LocalLake implements Lake {
  constructor(private readonly spark: Pick<LocalSpark, 'locate' | 'metadataLocation'>) {}

  public async list(uri: string): Promise<ListedFile[]> {
    const files: ListedFile[] = [];
    const walk = (name: string): void => {
      const found = statSync(name, { bigint: true, throwIfNoEntry: false });
      // A copy can keep a file's size and modified time, but not the time at which its status changed.
      if (found?.isFile()) files.push({ name, version: `${found.size} ${found.mtimeNs} ${found.ctimeNs}` });
      if (found?.isDirectory()) for (const child of readdirSync(name).sort()) walk(`${name}/${child}`);
    };
    const root = pathOf(await this.spark.locate('source', uri));
    walk(root);
    // Here a folder can be empty, which a source takes differently from one that is missing.
    return files.length === 0 && statSync(root, { throwIfNoEntry: false }) ? [{ name: root, version: 'empty' }] : files;
  }

  public async read(uri: string): Promise<Uint8Array | undefined> {
    const path = pathOf(uri.startsWith('file:') ? uri : await this.spark.locate('storage', uri));
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path);
  }

  public metadataLocation(table: TableName): Promise<string | undefined> {
    return this.spark.metadataLocation(table);
  }
}

function pathOf(uri: string): string {
  const path = uri.replace(/^file:(\/\/(?=\/))?/, '');
  if (!path.startsWith('/')) throw new Error(`${uri} is not on this machine.`);
  return path;
}
