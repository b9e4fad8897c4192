import type { AwsSession } from '../../operations/aws/session';
import type { AuditOptions } from '../../operations/evidence/audit';
import type { EvidenceStore } from '../../operations/evidence/evidence-store';

/** Where a command finds evidence. Only AWS has a session and Glue runs. */
export interface Backend {
  readonly store: EvidenceStore;
  readonly session?: AwsSession;
  readonly platformRuns?: AuditOptions['platformRuns'];
}
