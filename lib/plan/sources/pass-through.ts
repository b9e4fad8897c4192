import type { PassThroughPlan } from '../../job-plan';
import { redactedText } from '../placeholders/secrets';
import { planLocation } from './files/location';
import { SOURCE_FINDINGS } from './findings';
import { sourceOptions } from './options';
import { REFUSED } from './refused';
import type { SourceKind } from './source-kind';

export const DELTA_SOURCE: SourceKind = {
  names: ['delta'],
  summary: 'A Delta Lake table, by its path. You supply the Delta Lake jars.',
  fields: ['path', 'format', 'options'],
  plan(context) {
    const format = context.contract.source.format?.toLowerCase() ?? 'delta';
    if (format !== 'delta') {
      const message = `The type is delta, and the format is ${format}.`;
      context.report(SOURCE_FINDINGS.fieldInvalid, ['source', 'format'], message, `Set 'type' to ${format}.`);
    }
    const location = planLocation(context);
    if (location === undefined) return REFUSED;
    context.report(
      SOURCE_FINDINGS.runtimeConfigRequired,
      ['source', 'type'],
      'Reading Delta needs the Delta Lake library, which the job does not load.',
      "Add the io.delta:delta-spark and io.delta:delta-storage jars for the job's Spark version to " +
        'extensions.aws.dependencies.extra_jars.',
    );
    const plan: PassThroughPlan = {
      kind: 'pass_through',
      format,
      path: location.path,
      options: sourceOptions(context),
    };
    return { plan, incremental: false, access: { readPaths: location.readPaths }, address: redactedText(plan.path) };
  },
};

export const DELTA_SHARE_SOURCE: SourceKind = {
  names: ['delta_share'],
  summary: 'A table shared through Delta Sharing. You supply the connector jar.',
  fields: ['profile_file', 'table', 'options'],
  plan(context) {
    const { profileFile, table: tableOption, ...options } = sourceOptions(context);
    const { profile_file: profile = profileFile, table = tableOption } = context.contract.source;
    if (profile === undefined || table === undefined) {
      context.report(
        SOURCE_FINDINGS.fieldRequired,
        ['source'],
        `The source has no '${profile === undefined ? 'profile_file' : 'table'}'.`,
        "Set 'profile_file' to the provider's profile in S3, and 'table' to share.schema.table.",
      );
      return REFUSED;
    }
    context.report(
      SOURCE_FINDINGS.packageRequired,
      ['source', 'type'],
      'Glue does not bundle the Delta Sharing connector.',
      'Add io.delta:delta-sharing-spark and its dependencies to extensions.aws.dependencies.extra_jars.',
    );
    const plan: PassThroughPlan = {
      kind: 'pass_through',
      format: 'deltaSharing',
      path: `${profile}#${table}`,
      options,
    };
    const readPaths = profile.startsWith('s3://') ? [profile] : [];
    return { plan, incremental: false, access: { readPaths }, address: redactedText(table) };
  },
};
