import { GetTableCommand, GlueClient } from '@aws-sdk/client-glue';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { TableName } from '../../job-plan';
import { parseS3 } from '../../plan/policy/s3';
import { unlessMissing } from '../aws/errors';
import type { AwsSession } from '../aws/session';
import type { Lake, ListedFile } from './lake';

/** Past this the check gives up, and the job runs. */
const MOST_FILES = 500_000;

export class AwsLake implements Lake {
  constructor(private readonly session: AwsSession) {}

  public async list(uri: string, cuts: readonly string[]): Promise<ListedFile[]> {
    const { Bucket, Key } = objectAt(uri);
    const s3 = this.session.client(S3Client);
    let count = 0;
    const between = async (StartAfter: string | undefined, last: string | undefined) => {
      const files: ListedFile[] = [];
      for (let ContinuationToken: string | undefined; ;) {
        const request = { Bucket, Prefix: Key && `${Key}/`, StartAfter, ContinuationToken };
        const { Contents = [], NextContinuationToken } = await s3.send(new ListObjectsV2Command(request));
        const within = Contents.filter(({ Key: name = '' }) => last === undefined || !isAfter(name, last));
        files.push(...within.map(listed).filter(({ name }) => !name.endsWith('/')));
        count += within.length;
        if (count > MOST_FILES) throw new Error(`${uri} holds more than ${MOST_FILES} files.`);
        if (!NextContinuationToken || within.length < Contents.length) return files;
        ContinuationToken = NextContinuationToken;
      }
    };
    const itself = async () => {
      const found = Key ? await s3.send(new ListObjectsV2Command({ Bucket, Prefix: Key, MaxKeys: 1 })) : undefined;
      return (found?.Contents ?? []).map(listed).filter(({ name }) => name === Key);
    };
    const parts = [undefined, ...cuts].map((after, at) => between(after, cuts[at]));
    return (await Promise.all([itself(), ...parts])).flat();
  }

  public async read(uri: string): Promise<Uint8Array | undefined> {
    const found = await unlessMissing(this.session.client(S3Client).send(new GetObjectCommand(objectAt(uri))));
    return found?.Body?.transformToByteArray();
  }

  public async metadataLocation({ database, table }: TableName): Promise<string | undefined> {
    const request = new GetTableCommand({ DatabaseName: database, Name: table });
    const found = await unlessMissing(this.session.client(GlueClient).send(request));
    const location = found?.Table?.Parameters?.metadata_location;
    if (found && !location) throw new Error(`${database}.${table} is not an Iceberg table.`);
    return location;
  }

  /** Writes an empty file, for its date. */
  public async touch(uri: string): Promise<void> {
    await this.session.client(S3Client).send(new PutObjectCommand({ ...objectAt(uri), Body: '' }));
  }
}

function objectAt(uri: string): { Bucket: string; Key: string } {
  const address = parseS3(uri);
  if (!address) throw new Error(`${uri} is not in S3.`);
  return { Bucket: address.bucket, Key: address.key.replace(/\/+$/, '') };
}

function listed(file: { Key?: string; Size?: number; ETag?: string; LastModified?: Date }): ListedFile {
  return { name: file.Key ?? '', version: `${file.Size} ${file.LastModified?.getTime()} ${file.ETag}` };
}

/** S3 orders keys by their UTF-8 bytes. */
function isAfter(name: string, other: string): boolean {
  return Buffer.compare(Buffer.from(name), Buffer.from(other)) > 0;
}
