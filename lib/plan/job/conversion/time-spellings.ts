import { literal } from '../../sql/spark-sql';
import { bind } from './sql';

const PARTS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'fraction', 'half', 'zone', 'weekday'] as const;

const MONTH_NAME =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?';
const WEEKDAY = '(?:(?<weekday>mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|(?:s|nes|rs|ur)?day)?\\.?,? +)?';
const YEAR = '(?<year>\\d{4})';
const MONTH = `(?<month>${MONTH_NAME})`;
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const FRACTION = '(?:[.,](?<fraction>\\d+))?';
const CLOCK = `(?<hour>\\d\\d?):(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)${FRACTION})?(?: ?(?<half>[ap])m)?`;
const COMPACT_CLOCK = `(?<hour>\\d\\d)(?<minute>\\d\\d)(?:(?<second>\\d\\d)${FRACTION})?`;
const UTC = 'Z|UTC?|GMT';
const REGION = '[a-z]+/[\\w/+-]+';
/** Abbreviations such as BST, CST and IST each name several zones. One may follow an offset, which then decides. */
const OFFSET = `(?:${UTC})?(?<zone>[+-]\\d\\d?(?::?\\d\\d){0,2})(?:\\[${REGION}\\]| [a-z]{2,3}T| UTC| \\([a-z ]+\\))?`;
const ZONE = `(?: ?(?:${UTC}|${OFFSET}|(?<zone>${REGION})))?`;

/** None of these can be read both day first and month first. */
const DATES = [
  `${YEAR}[-/. ](?:(?<month>\\d\\d?)|${MONTH})[-/. ]${DAY}`,
  `${DAY}[-/. ]*${MONTH}[-/., ]*${YEAR}`,
  `${MONTH}[-/. ]*${DAY}[-/., ]+${YEAR}`,
];
const COMPACT_DATE = '(?<year>(?:19|20)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)';

/** The parts of a spelled time, each as SQL for its text. A part that isn't there is empty. */
type Parts = Record<(typeof PARTS)[number], string>;

/** SQL for the date or the instant that `text` spells. Eight digits alone are a date, but may be a count of seconds. */
export function spelledTime(text: string, wanted: 'date' | 'instant', digitsAlone: boolean): string {
  const time = `(?:(?:[T_:]|,? +)${CLOCK}|T${COMPACT_CLOCK})${ZONE}`;
  const spellings = [
    `(?:${DATES.join('|')})(?:${time})?`,
    `${COMPACT_DATE}(?:${time})${digitsAlone && wanted === 'date' ? '?' : ''}`,
    `${MONTH} +${DAY} ${CLOCK}${ZONE} ${YEAR}`,
  ];
  return bind('parts', split(text, `${WEEKDAY}(?:${spellings.join('|')})`), (array) => {
    const parts = Object.fromEntries(PARTS.map((name, index) => [name, `${array}[${index}]`])) as Parts;
    return bind('local', `try_cast(${localText(parts)} AS TIMESTAMP)`, (local) => {
      const { weekday, zone, year } = parts;
      const agrees = `${year} <> '0000' AND lower(${weekday}) IN ('', lower(date_format(${local}, 'E')))`;
      const instant = inZone(local, zone);
      const result = wanted === 'date' ? `IF(${instant} IS NULL, NULL, CAST(${local} AS DATE))` : instant;
      return `CASE WHEN ${agrees} THEN ${result} END`;
    });
  });
}

/** A part has a group in each spelling. Those that took no part in the match are empty, so they are simply joined. */
function split(text: string, pattern: string): string {
  const groups: string[] = [];
  const numbered = pattern.replace(/\(\?<(\w+)>/g, (_, name: string) => {
    groups.push(name);
    return '(';
  });
  const joined = PARTS.map((part) => groups.map((name, index) => (name === part ? `$${index + 1}` : '')).join(''));
  const whole = literal(`(?is)^(?:\\s*+${numbered}\\s*+\\z|.*)`);
  return `split(regexp_replace(${text}, ${whole}, '${joined.join(';')}'), ';')`;
}

function localText({ year, month, day, hour, minute, second, fraction, half }: Parts): string {
  const named = `CAST(instr('janfebmaraprmayjunjulaugsepoctnovdec', lower(left(${month}, 3))) div 3 + 1 AS STRING)`;
  const number = `try_cast(${hour} AS INT)`;
  const ofDay = `CAST(${number} % 12 + IF(lower(${half}) = 'p', 12, 0) AS STRING)`;
  const two = (part: string): string => `lpad(${part}, 2, '0')`;
  const hours = `CASE WHEN ${half} = '' THEN ${two(hour)} WHEN ${number} <= 12 THEN ${ofDay} END`;
  const date = `${year}, '-', IF(length(${month}) < 3, ${month}, ${named}), '-', ${day}`;
  return `concat(${date}, ' ', ${hours}, ':', ${two(minute)}, ':', ${two(second)}, '.', ${fraction}, '0')`;
}

/** When a region changes its clocks, an hour is left out or comes twice. A time within it has no one meaning. */
function inZone(local: string, zone: string): string {
  const placed = bind('placed', `try_cast(concat(CAST(${local} AS STRING), ' ', ${zone}) AS TIMESTAMP)`, (instant) => {
    const shows = (sql: string): string => `from_utc_timestamp(${sql}, ${zone}) = ${local}`;
    const once = `${shows(instant)} AND NOT ${shows(`${instant} + INTERVAL 1 HOUR`)}`;
    return `CASE WHEN ${instant} IS NULL THEN NULL WHEN NOT contains(${zone}, '/') OR ${once} THEN ${instant} END`;
  });
  return `IF(${zone} = '', ${local}, ${placed})`;
}
