import { Numeral } from '../../../lib/contract';
import { REDACTED } from '../../../lib/job-plan';
import { redacted, secretIds } from '../../../lib/plan/placeholders/secrets';
import cases from '../../support/redaction-cases.json';

test('an id ends at the last slash, and may be known only at deploy time', () => {
  const value = {
    a: ['{{secret:prod/db/user}}:{{ SECRET: prod/db/password }}'],
    b: '{{ secret:{{ deploy:db }}/key }}',
  };
  expect(secretIds(value)).toEqual(['prod/db', '{{ deploy:db }}']);
});

test('a map loses the values of keys that suggest a credential, at any depth', () => {
  const value = {
    headers: { 'X-Api-Key': 'k', Accept: 'text/csv' },
    list: [{ password: { a: 1 } }],
    n: new Numeral('1.10'),
  };
  expect(redacted(value)).toEqual({
    headers: { 'X-Api-Key': REDACTED, Accept: 'text/csv' },
    list: [{ password: REDACTED }],
    n: new Numeral('1.10'),
  });
});

// The runner's redaction is held to the same cases.
test.each(cases)('redacts %j', (text, expected) => {
  expect(redacted(text)).toBe(expected.replaceAll('#', REDACTED));
});
