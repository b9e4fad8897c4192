import type { ContractContext } from '../contract-context';
import { SOURCE_FINDINGS } from './findings';
import type { PlannedSource } from './planned-source';

/** Stands in for a source that has raised a blocker, so that the rest of the contract is still checked. */
export const REFUSED: PlannedSource = { plan: { kind: 'query', sql: '' }, incremental: false };

/** Reports a kind that the format defines and that no Glue job can read. Returns whether the source is one. */
export function refuseForeignKind(context: ContractContext): boolean {
  const { type, system, object } = context.contract.source;
  const path = ['source', 'type'];
  if (['autoloader', 'cloudfiles', 'cloud_files'].includes(type)) {
    context.report(
      SOURCE_FINDINGS.autoloader,
      path,
      'Auto Loader exists only on Databricks.',
      "Use 'type: incremental_files' with the same path and format. It loads each file once, too.",
    );
  } else if (type === 'native_passthrough') {
    context.report(
      SOURCE_FINDINGS.nativePassthrough,
      path,
      `No job can read ${[system, object].filter(Boolean).join(' ') || 'this source'}: it is meant for a native service.`,
      'Land it in S3 with Amazon AppFlow (SaaS applications), AWS DMS (databases) or a Glue connector, ' +
        "then read that folder with 'type: incremental_files'.",
    );
  } else if (type === 'custom_transform') {
    context.report(
      SOURCE_FINDINGS.customTransform,
      path,
      'A custom transform runs code that the contract does not hold.',
      "Write it as 'type: sql', or run it in a job of your own and read its output with 'type: table'.",
    );
  } else {
    return false;
  }
  return true;
}
