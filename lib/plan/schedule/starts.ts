export const HOURS_IN_A_MONTH = 730;

const MINUTES = { minute: 1, hour: 60, day: 1440 };

/** How often an expression that `scheduleExpression` gave starts the pipeline in an average month. */
export function startsInAMonth(expression: string): number {
  const [, form, body = ''] = /^(\w+)\((.*)\)$/.exec(expression) ?? [];
  if (form === 'at') return 1;
  if (form === 'rate') {
    const [count, unit = ''] = body.replace(/s$/, '').split(' ');
    return (HOURS_IN_A_MONTH * 60) / Number(count) / MINUTES[unit as keyof typeof MINUTES];
  }
  const [minute, hour, day = '', month, weekday = ''] = body.replaceAll('?', '*').split(' ');
  // Loaded here, since it brings a date library that a project without a schedule doesn't need.
  const { CronExpressionParser: parser } = require('cron-parser') as typeof import('cron-parser');
  const times = parser.parse(`${minute} ${hour} * * *`).fields;
  // AWS counts weekdays from 1, and its 'L' alone is Saturday. Any one year will do, so that the figure is stable.
  const weekdays = weekday.replace(/(?<![#/])\d/g, (digit) => String(Number(digit) - 1)).replace(/^L$/i, '6');
  const year = { currentDate: '2025-12-31T12:00:00Z', endDate: '2026-12-31T12:00:00Z', tz: 'UTC' };
  const days = parser.parse(`0 0 ${day.replace(/W$/i, '')} ${month} ${weekdays}`, year).take(366).length;
  return (times.minute.values.length * times.hour.values.length * days) / 12;
}
