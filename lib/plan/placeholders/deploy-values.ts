import { visitTexts } from './texts';

const DEPLOY_VALUE = /\{\{ deploy:([^{}\s]+) \}\}/g;

/** How a value that is known only at deploy time stands in a plan. */
export function deployValue(name: string): string {
  return `{{ deploy:${name} }}`;
}

/** The deploy-time values that a text holds, or the texts in a value at any depth. Sorted and distinct. */
export function deployValuesIn(value: unknown): string[] {
  const names = new Set<string>();
  visitTexts(value, (text) => {
    if (text.includes('{{')) for (const [, name = ''] of text.matchAll(DEPLOY_VALUE)) names.add(name);
  });
  return [...names].sort();
}

/** The text with a stand-in for each deploy-time value, so that the rest can be checked. */
export function withStandIns(text: string, standIn: string): string {
  return text.replace(DEPLOY_VALUE, standIn);
}

export function startsWithDeployValue(text: string): boolean {
  return text.search(DEPLOY_VALUE) === 0;
}
