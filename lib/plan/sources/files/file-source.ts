import { traitsOf } from '../../../contract';
import type { FileSourcePlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { checkS3Location } from '../../names/aws-values';
import { startsWithDeployValue } from '../../placeholders/deploy-values';
import { redactedText } from '../../placeholders/secrets';
import { SOURCE_FINDINGS } from '../findings';
import type { PlannedSource } from '../planned-source';
import { REFUSED } from '../refused';
import type { SourceKind } from '../source-kind';
import { FILE_FILTER_FIELDS, planFileFilters } from './file-filters';
import { FILE_FORMAT_FIELDS, FILE_FORMATS, planFileFormat } from './file-format';
import { planLocation } from './location';
import { ReaderOptions } from './reader-options';

const FIELDS = ['path', 'format', ...FILE_FORMAT_FIELDS, ...FILE_FILTER_FIELDS];

export const FILE_SOURCE: SourceKind = {
  names: [...FILE_FORMATS, 's3', 'object_storage', 'blob', 'adls', 'azure_blob', 'gcs'],
  summary: 'Every file under a path, on every run.',
  fields: FIELDS,
  plan: (context, name) => planFiles(context, name, false),
};

export const INCREMENTAL_FILE_SOURCE: SourceKind = {
  names: ['incremental_files'],
  summary: 'The files under a path that earlier runs have not loaded.',
  fields: [
    ...FIELDS,
    ...['read.max_files_per_trigger', 'progress_location', 'trigger', 'discovery.strategy'],
    ...['state.storage', 'state.location.type', 'state.location.path'],
  ],
  plan(context, name) {
    reportOtherMechanisms(context);
    return { ...planFiles(context, name, true), stateLocation: stateLocation(context) };
  },
};

function planFiles(context: ContractContext, name: string, incremental: boolean): PlannedSource {
  const { source, mode, extensions } = context.contract;
  const location = planLocation(context);
  const formatName = source.format?.toLowerCase() ?? FILE_FORMATS.find((format) => format === name);
  if (formatName === undefined) {
    const fix = `Set 'format' to one of: ${FILE_FORMATS.join(', ')}.`;
    context.report(
      SOURCE_FINDINGS.fieldRequired,
      ['source'],
      'The source does not say what format its files have.',
      fix,
    );
    return REFUSED;
  }
  const reader = new ReaderOptions(context);
  const filters = planFileFilters(context, reader, incremental);
  const basePath = reader.take('basePath')?.replace(/\/+$/, '');
  const { format, preparation } = planFileFormat(context, formatName, reader);
  if (location === undefined) return REFUSED;

  const { readPaths, ...place } = location;
  if (basePath !== undefined && !`${place.root}/`.startsWith(`${basePath}/`)) {
    reader.invalid('basePath', 'The path is not under this folder.', 'Name the folder above the name=value folders.');
  }
  const plainFolder = !filters.recursive && place.glob === undefined;
  const plan: FileSourcePlan = {
    kind: 'files',
    ...place,
    ...filters,
    partitionsBelow: basePath ?? (plainFolder || incremental ? place.root : undefined),
    partitionsWhereNamed: basePath === undefined && !plainFolder,
    incremental,
    ...(incremental && {
      maxFiles: source.read?.max_files_per_trigger,
      onRewrite: extensions.aws.files?.on_rewrite ?? (traitsOf(mode).keyed ? 'reload' : 'fail'),
    }),
    format,
  };
  return { plan, preparation, access: { readPaths }, incremental, address: redactedText(place.path) };
}

/** There is one way to find new files and to keep track of them. Asking for another gives the same rows. */
function reportOtherMechanisms(context: ContractContext): void {
  const { trigger, discovery, state } = context.contract.source;
  const unused = (path: string[], message: string): void =>
    context.report(SOURCE_FINDINGS.fieldUnused, ['source', ...path], message, 'Remove it.');
  if (trigger !== undefined && trigger !== 'available_now') {
    unused(['trigger'], 'Each run loads the files that are there, and then ends.');
  }
  if (discovery?.strategy !== undefined && discovery.strategy !== 'file_listing') {
    unused(['discovery', 'strategy'], 'New files are found by listing the path.');
  }
  if (state?.storage === 'job_local' || (state?.location?.type ?? 'object_storage') !== 'object_storage') {
    unused(['state'], 'Progress is kept in S3, and commits with the rows.');
  }
}

function stateLocation(context: ContractContext): string | undefined {
  const { progress_location: progress, state } = context.contract.source;
  const location = progress ?? state?.location?.path;
  const path = progress === undefined ? ['source', 'state'] : ['source', 'progress_location'];
  if (location === undefined) {
    if (state?.storage === 'external' && state.location === undefined) {
      context.report(SOURCE_FINDINGS.fieldRequired, path, 'External state has no location.', "Set 'location.path'.");
    }
    return undefined;
  }
  if (location.startsWith('s3://') || startsWithDeployValue(location)) {
    checkS3Location(location, path, context.report);
    // The underscore hides the folder, should it lie under the source's own path.
    return `${location.replace(/\/+$/, '')}/_contractforge`;
  }
  const message = "This is not an s3:// folder, so progress is kept in the project's own state folder.";
  context.report(SOURCE_FINDINGS.fieldUnused, path, message, 'Remove it, or name an s3:// folder.');
  return undefined;
}
