import type { Audit } from '../../operations/evidence/audit';
import type { Section } from '../command';

export function auditSections(audit: Audit): Section[] {
  const failures = audit.reconciliation.filter(({ status }) => status === 'FAIL');
  return [
    ...audit.checks.map(({ name, rows }) => ({ title: name, rows })),
    {
      title: `Reconciliation since ${audit.since}`,
      rows: audit.reconciliation,
      columns: ['name', 'status', 'problems'],
    },
    ...failures.map(({ name, rows }) => ({ title: `${name}: FAIL`, rows })),
    { lines: [`${audit.database}: ${audit.status} (${audit.origin} evidence)`] },
  ];
}
