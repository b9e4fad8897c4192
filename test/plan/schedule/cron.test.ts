import { CronExpressionParser } from 'cron-parser';
import * as fc from 'fast-check';
import { scheduleExpression } from '../../../lib/plan/schedule/cron';
import { ianaZone } from '../../../lib/plan/schedule/time-zone';

test.each([
  ['15 2 * * *', 'cron(15 2 * * ? *)'],
  ['*/10 8-18 1,15 JAN-JUN *', 'cron(*/10 8-18 1,15 JAN-JUN ? *)'],
  ['0 6 * * 1-5', 'cron(0 6 ? * MON-FRI *)'],
  ['0 6 * * 0', 'cron(0 6 ? * SUN *)'],
  ['0 6 * * 7', 'cron(0 6 ? * SUN *)'],
  ['0 6 * * 5-7', 'cron(0 6 ? * SUN,FRI-SAT *)'],
  ['0 6 * * sat-sun', 'cron(0 6 ? * SUN,SAT *)'],
  ['0 6 * * 0-7', 'cron(0 6 ? * SUN-SAT *)'],
  ['0 6 * * */2', 'cron(0 6 ? * SUN,TUE,THU,SAT *)'],
  ['0 6 * * 1#2', 'cron(0 6 ? * 2#2 *)'],
  ['0 6 * * 5L', 'cron(0 6 ? * 6L *)'],
  ['0 6 L * *', 'cron(0 6 L * ? *)'],
  ['@weekly', 'cron(0 0 ? * SUN *)'],
  ['0 6 ? * 2-6 *', 'cron(0 6 ? * 2-6 *)'],
  ['cron(0 8 3W * ? 2027-2030)', 'cron(0 8 3W * ? 2027-2030)'],
  ['rate(5 minutes)', 'rate(5 minutes)'],
  ['at(2027-03-01T06:00:00)', 'at(2027-03-01T06:00:00)'],
])('%s is %s on AWS', (text, expression) => {
  expect(scheduleExpression(text)).toEqual({ expression });
});

test.each([
  ['0 6 1 * 1', /both the day of the month and the weekday/],
  ['61 6 * * *', /61/],
  ['0 6 31 2 *', /day of month/],
  ['0 6 * * 8', /not a weekday/],
  ['H 6 * * *', /doesn't take 'H'/],
  ['0 6 * *', /five fields and has 4/],
  ['0 0 6 * * ?', /no seconds field/],
  ['0 6 * * * *', /exactly one/],
  ['0 6 ? * 0 *', /1 \(Sunday\)/],
  ['cron(0 6 * * *)', /six fields/],
  ['rate(0 days)', /positive/],
  ['at(2027-02-30T06:00:00)', /real time/],
  ['constructor', /five fields/],
])('%s is refused', (text, fault) => {
  expect(scheduleExpression(text)).toEqual({ fault: expect.stringMatching(fault) });
});

test('a translated range of weekdays fires on the days that standard cron does', () => {
  const days = (weekdays) =>
    new Set(CronExpressionParser.parse(`0 0 * * ${weekdays}`).fields.dayOfWeek.values.map((day) => day % 7));
  const day = fc.integer({ min: 0, max: 7 });
  fc.assert(
    fc.property(day, day, fc.integer({ min: 1, max: 4 }), (a, b, step) => {
      const field = `${Math.min(a, b)}-${Math.max(a, b)}/${step}`;
      expect(days(scheduleExpression(`0 0 * * ${field}`).expression.split(' ')[4])).toEqual(days(field));
    }),
    { seed: 1 },
  );
});

test.each([
  ['America/Sao_Paulo', 'America/Sao_Paulo'],
  ['europe/berlin', 'Europe/Berlin'],
  ['Asia/Kolkata', 'Asia/Kolkata'],
  ['utc', 'UTC'],
  ['Europe/Atlantis', undefined],
  ['BST', undefined],
  ['+01:00', undefined],
])('the time zone %s is %s', (name, zone) => {
  expect(ianaZone(name)).toBe(zone);
});
