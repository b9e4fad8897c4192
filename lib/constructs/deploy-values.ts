import { Token, Tokenization } from 'aws-cdk-lib';
import { deployValue, deployValuesIn } from '../plan';
import { VALUE_ARGUMENT } from '../plan/glue/job-arguments';

/** The CDK tokens behind the `{{ deploy:NAME }}` placeholders of a plan. */
export class DeployValues {
  private readonly values = new Map<string, string>();

  public set(name: string, value: string): void {
    this.values.set(name, value);
  }

  /** Swaps each token in a parameter for a placeholder. The planner still sees the text around it, such as a glob. */
  public hide(parameter: string, value: string): string {
    if (!Token.isUnresolved(value)) return value;
    let count = 0;
    const mapToken = (token: unknown): string => {
      const name = parameter.replace(/[^\w.-]/g, '_') + (++count === 1 ? '' : `.${count}`);
      this.set(name, Token.asString(token));
      return deployValue(name);
    };
    return Tokenization.reverseString(value)
      .mapTokens({ mapToken })
      .join({ join: (left = '', right = '') => `${left}${right}` });
  }

  /** A copy of plain data, with tokens in place of the placeholders in its strings. */
  public fill<T>(data: T): T {
    if (typeof data === 'string') return this.fillText(data) as T;
    if (Array.isArray(data)) return data.map((item) => this.fill(item)) as T;
    if (typeof data !== 'object' || data === null) return data;
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.fill(value)])) as T;
  }

  /** The job arguments that carry the values in `text`. With the name in front, none is empty or looks like a flag. */
  public argumentsFor(text: string): Record<string, string> {
    const known = deployValuesIn(text).filter((name) => this.values.has(name));
    return Object.fromEntries(
      known.map((name, i) => [`${VALUE_ARGUMENT}${i + 1}`, `${name}=${this.values.get(name)}`]),
    );
  }

  private fillText(text: string): string {
    return deployValuesIn(text).reduce(
      (filled, name) => filled.replaceAll(deployValue(name), (whole) => this.values.get(name) ?? whole),
      text,
    );
  }
}
