import { type Contract, hasTimeline, traitsOf } from '../../contract';
import type { SequencePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { declaredType } from './declared-types';
import { JOB_FINDINGS } from './findings';
import { orderColumn, planDeduplication } from './ordering';

const TIME = /^\s*(date|timestamp)/i;

const folded = (names: readonly string[]): string =>
  JSON.stringify([...new Set(names.map((name) => name.toLowerCase()))].sort());

/** What decides between an incoming row and the stored one. `incremental` says whether a run reads only what is new. */
export function planSequence(context: ContractContext, incremental: boolean): SequencePlan | undefined {
  const { contract } = context;
  const { action } = traitsOf(contract.mode);
  const { changes } = contract.extensions.aws;
  if (changes && action === 'merge') {
    const order = changes.sequence_by.map((column) => orderColumn(contract, { column }));
    return { field: 'extensions.aws.changes.sequence_by', keys: contract.merge_keys, order, timesOnly: false };
  }
  if (changes) {
    context.report(
      JOB_FINDINGS.changesMode,
      ['extensions', 'aws', 'changes'],
      'Changes are applied by upsert and hash_diff_upsert.',
      "Use one of those modes, or 'mode: historical' with 'scd2_sequence_by' and 'scd2_apply_as_deletes'.",
    );
  }
  const updates = action === 'merge' || (action === 'version' && !hasTimeline(contract));
  return incremental && updates ? newestAcrossRuns(context) : undefined;
}

/** The leading times of a deduplication on the merge keys. Any other order might be a line number. */
function newestAcrossRuns(context: ContractContext): SequencePlan | undefined {
  const { contract } = context;
  const plan = planDeduplication({ ...context, report: () => undefined });
  const [first] = plan?.order ?? [];
  if (!plan || !first || !deduplicatesKeys(contract)) return undefined;
  const end = plan.order.findIndex(
    ({ name, descending, nullsFirst }) =>
      !descending || nullsFirst || !TIME.test(declaredType(contract, name) ?? 'date'),
  );
  const order = end < 0 ? plan.order : plan.order.slice(0, end);
  if (order.length === 0 || first.undeclared) {
    const unless = order.length > 0 ? `, unless '${first.name}' holds dates or times` : '';
    const field =
      traitsOf(contract.mode).action === 'merge' ? 'extensions.aws.changes.sequence_by' : 'scd2_sequence_by';
    context.report(
      JOB_FINDINGS.orderWithinRun,
      ['transform', 'deduplicate', 'order_by'],
      `This order holds only within a run${unless}, so an older row that arrives later replaces a newer one.`,
      `${order.length > 0 ? "Give it that type under 'transform.cast', or name" : 'Name'} a sequence in '${field}'.`,
    );
  }
  return order.length > 0 ? { ...plan, order, timesOnly: true } : undefined;
}

export function deduplicatesKeys(contract: Contract): boolean {
  const keys = contract.transform.deduplicate?.keys;
  return traitsOf(contract.mode).keyed && keys !== undefined && folded(keys) === folded(contract.merge_keys);
}
