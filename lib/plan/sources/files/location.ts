import type { FileLocation } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { hasSecret } from '../../placeholders/secrets';
import { SOURCE_FINDINGS } from '../findings';
import { globRegex } from './glob';

export interface Location extends FileLocation {
  readonly readPaths: readonly string[];
}

interface Store {
  readonly name: string;
  readonly scheme: RegExp;
  /** What the store may be called in `type` and `provider`. */
  readonly aliases: readonly string[];
  readonly needs?: string;
}

const STORES: readonly Store[] = [
  { name: 'S3', scheme: /^(s3:\/\/[^/]|\{\{)/, aliases: ['s3', 'aws'] },
  {
    name: 'Azure Storage',
    scheme: /^(abfss?|wasbs?):\/\//,
    aliases: ['adls', 'azure_blob', 'azure'],
    needs: 'org.apache.hadoop:hadoop-azure, and the spark.hadoop.fs.azure.account.* settings',
  },
  {
    name: 'Google Cloud Storage',
    scheme: /^gs:\/\//,
    aliases: ['gcs', 'gcp'],
    needs: 'com.google.cloud.bigdataoss:gcs-connector, and the spark.hadoop.fs.gs.* settings',
  },
];

const PLACEHOLDER = /\{\{[^{}]*\}\}/g;
const PATH = ['source', 'path'];

export function planLocation(context: ContractContext): Location | undefined {
  const path = context.contract.source.path?.replace(/^s3[an]?:/i, 's3:');
  if (path === undefined) {
    const fix = "Set 'path' to a file, a folder or a glob, such as s3://bucket/orders/.";
    context.report(SOURCE_FINDINGS.fieldRequired, ['source'], 'The source has no path.', fix);
    return undefined;
  }
  const store = checkedStore(context, path);
  if (store === undefined) return undefined;

  // Masked, because a placeholder's braces are no glob, and its slash is no folder.
  const masked = path.replace(PLACEHOLDER, (placeholder) => '_'.repeat(placeholder.length));
  const wildcard = masked.search(/[*?[{\\]/);
  const root = (wildcard < 0 ? path : path.slice(0, Math.max(masked.lastIndexOf('/', wildcard), 0))).replace(
    /\/+$/,
    '',
  );
  const pattern = path.slice(root.length).replace(/\/+$/, '');
  const glob = globRegex(pattern);
  if (glob === undefined || pattern.search(PLACEHOLDER) >= 0 || /^(\w+:)?$/.test(root)) {
    context.report(
      SOURCE_FINDINGS.fieldInvalid,
      PATH,
      'The path is not a usable glob.',
      'Close each [ and {, or put a backslash before it. Wildcards may only follow the bucket and any placeholder.',
    );
    return undefined;
  }
  const readPaths = store.needs === undefined ? grantable(context, root) : [];
  return { path, root, ...(pattern === '' ? {} : { glob: `${glob}(?=/|$)` }), readPaths };
}

function checkedStore(context: ContractContext, path: string): Store | undefined {
  const store = STORES.find(({ scheme }) => scheme.test(path));
  if (store === undefined) {
    context.report(
      SOURCE_FINDINGS.fieldInvalid,
      PATH,
      'A Glue job cannot read this path: it is not an s3://, abfss://, wasbs:// or gs:// address.',
      /^https?:/i.test(path)
        ? "Use 'type: http_file' with 'url'."
        : 'Use an s3:// address. For local runs, map it to a folder with --map or parameters.aws.local.map.',
    );
    return undefined;
  }
  for (const field of ['type', 'provider'] as const) {
    const stated = context.contract.source[field]?.toLowerCase() ?? '';
    if (STORES.some((other) => other !== store && other.aliases.includes(stated))) {
      const message = `The path is in ${store.name}, but the ${field} is ${stated}.`;
      context.report(SOURCE_FINDINGS.fieldInvalid, ['source', field], message, 'Correct one of them.');
    }
  }
  if (store.needs !== undefined) {
    context.report(
      SOURCE_FINDINGS.runtimeConfigRequired,
      PATH,
      `Reading ${store.name} needs ${store.needs}.`,
      'Add the jar to extensions.aws.dependencies.extra_jars, and the settings to extensions.aws.glue_job.spark_conf.',
    );
  }
  return store;
}

/** A policy can't hold a secret, so access reaches only as far as the path is known. */
function grantable(context: ContractContext, root: string): string[] {
  if (!hasSecret(root)) return [root];
  const known = root.slice(0, root.search(/\{\{\s*secret:/i)).replace(/\/?[^/]*$/, '');
  if (/^(s3:\/\/[^/]|\{\{)/.test(known)) return [known];
  context.report(
    SOURCE_FINDINGS.runtimeConfigRequired,
    PATH,
    "The bucket's name is a secret, so the job's role is not given access to it.",
    "Write the bucket's name in the path, or grant the job's role read access yourself.",
  );
  return [];
}
