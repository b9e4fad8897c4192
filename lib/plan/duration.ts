const UNIT_SECONDS = {
  's|secs?|seconds?': 1,
  'm|mins?|minutes?': 60,
  'h|hours?': 3600,
  'd|days?': 86_400,
  'w|weeks?': 604_800,
};

/** The whole seconds in a text such as `15 minutes`, or undefined if it is no length of time. */
export function durationSeconds(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,18}(?:\.\d{1,6})?) *([a-z]+)$/i.exec(text) ?? [];
  const seconds = Object.entries(UNIT_SECONDS).find(([names]) => new RegExp(`^(${names})$`, 'i').test(unit))?.[1];
  return seconds && Math.ceil(Number(amount) * seconds);
}
