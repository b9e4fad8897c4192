import { XMLBuilder } from 'fast-xml-parser';
import type { TestReport } from '../../local/testing/test-project';
import { formatFinding } from '../../plan';
import { printable } from '../output';

interface Case {
  readonly suite: string;
  readonly name: string;
  readonly seconds?: number;
  readonly failure?: readonly string[];
  readonly skipped?: string | null;
}

/** A case for the plan, for each step's columns, for the lock and for each contract test. */
export function junitXml(project: string, { findings, steps, lock, tests }: TestReport): string {
  const cases: Case[] = [
    {
      suite: project,
      name: 'plan',
      failure: findings.filter(({ severity }) => severity === 'blocker').map(formatFinding),
    },
    ...steps.map(({ name, status, faults, reason }) => ({
      suite: name,
      name: 'columns',
      failure: status === 'FAILED' ? faults.map(formatFinding) : [],
      skipped: reason,
    })),
    ...(lock.status === 'ABSENT'
      ? []
      : [{ suite: project, name: 'column lock', failure: lock.status === 'OUT_OF_DATE' ? lock.differences : [] }]),
    ...tests.map(({ step, name, seconds, failure }) => ({ suite: step, name, seconds, failure: failure?.lines })),
  ];
  const testsuite = {
    '@_name': printable(project),
    '@_tests': cases.length,
    '@_failures': cases.filter(({ failure }) => failure?.length).length,
    '@_skipped': cases.filter(({ skipped }) => skipped).length,
    testcase: cases.map(({ suite, name, seconds = 0, failure: [first, ...rest] = [], skipped }) => ({
      '@_classname': printable(suite),
      '@_name': printable(name),
      '@_time': seconds,
      ...(first && { failure: { '@_message': printable(first), '#text': printable([first, ...rest].join('\n')) } }),
      ...(skipped && { skipped: { '@_message': printable(skipped) } }),
    })),
  };
  const builder = new XMLBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ testsuites: { testsuite } })}`;
}
