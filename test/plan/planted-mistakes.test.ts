import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { allFindings, planProject } from '../../lib/plan';
import { diffProjects, readVersion } from '../../lib/plan/diff';
import { planted } from '../support/examples';

const [BRONZE, SILVER, GOLD] = ['bronze_shipments', 'silver_depot_days', 'gold_depot_revenue'].map(
  (step) => `${step}.ingestion`,
);
const shipments = (...edits) => planted('s3-file-medallion', ...edits);

/** The status, and each finding of one code as its file and its message. */
function found(code, ...edits) {
  const planned = planProject({ projectFile: shipments(...edits) });
  const findings = allFindings(planned).filter((finding) => finding.code === code);
  return [planned.status, ...findings.map(({ place, message }) => [basename(place.file, '.yaml'), message])];
}

describe('in an example, planning finds', () => {
  test('a table_ref to a table that was renamed', () => {
    expect(found('TABLE_REF_NOT_WRITTEN', [SILVER, 'table: depot_days', 'table: daily_depots'])).toEqual([
      'REVIEW_REQUIRED',
      [GOLD, expect.stringContaining("No step writes 'parcels_silver.depot_days'")],
    ]);
  });

  test('an ingestion file that no step lists', () => {
    const project = readFileSync(`${shipments()}/project.yaml`, 'utf8');
    const lastStep = project.slice(project.indexOf('  - name: gold_depot_revenue'));
    expect(found('CONTRACT_NOT_LISTED', ['../project', lastStep, ''])).toEqual([
      'SUPPORTED_WITH_WARNINGS',
      [GOLD, expect.stringContaining('it never runs')],
    ]);
  });

  test('a prefixed environment that reads an unprefixed table', () => {
    const prefixed = ['../environments/aws.environment', '  aws:\n', '  aws:\n    name_prefix: dev\n'];
    const joined = [GOLD, 'GROUP BY', 'JOIN network.depots USING (depot) GROUP BY'];
    expect(found('TABLE_OUTSIDE_ENVIRONMENT', prefixed, joined)).toEqual([
      'SUPPORTED_WITH_WARNINGS',
      [GOLD, expect.stringContaining("'network.depots' lacks the prefix 'dev'")],
    ]);
    expect(found('TABLE_OUTSIDE_ENVIRONMENT', prefixed)).toEqual(['SUPPORTED']);
  });

  test('a lock that is older than a query', () => {
    expect(found('COLUMN_LOCK_STALE', [SILVER, 'AS fees', 'AS charges'])).toEqual([
      'SUPPORTED_WITH_WARNINGS',
      ['columns.lock', expect.stringContaining('of silver_depot_days.')],
    ]);
  });
});

test('in an example, diff says that removing a hash puts personal data in clear', () => {
  const hashed = shipments([BRONZE, '  derive:\n', '  derive:\n    postcode: sha2(postcode, 256)\n']);
  const changes = diffProjects(readVersion({ projectFile: hashed }), readVersion({ projectFile: shipments() }));
  expect(changes).toMatchObject([
    {
      step: 'bronze_shipments',
      breaking: true,
      reason: expect.stringMatching(/^Puts personal data in clear: 'postcode'/),
    },
  ]);
});
