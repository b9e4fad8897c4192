import jsonata from 'jsonata';
import type { Clock } from './clock';

/** An error with a name that `Retry` and `Catch` can match. */
export class StatesError extends Error {
  constructor(
    public readonly error: string,
    public override readonly cause: string,
  ) {
    super(`${error}: ${cause}`);
  }
}

const compiled = new Map();

/**
 * Runs the JSONata form of the States Language, as far as our definitions use it. Where Step Functions would raise a
 * runtime error (an expression without a value, a limit passed), this fails the test instead.
 */
export class Interpreter {
  /** The history events that Step Functions would have recorded. */
  public events = 2;

  constructor(
    private readonly clock: Clock,
    private readonly context: object,
    private readonly call: (api: string, request) => Promise<unknown>,
  ) {}

  public async run({ StartAt, States }, input, outer = {}) {
    const variables = { ...outer };
    for (let name = StartAt, data = input; ;) {
      const state = States[name];
      const bind = (extra = {}) => ({ ...variables, states: { input: data, context: this.context, ...extra } });
      this.events += 2;
      const { taken, bindings, result } = await this.enter(state, data, bind, variables);
      data = withinPayload('Output' in taken ? await this.evaluate(taken.Output, bindings) : result, name);
      Object.assign(variables, await this.evaluate(taken.Assign ?? {}, bindings));
      if (this.events > 25_000) throw new Error('The history is full.');
      if (state.Type === 'Succeed') return data;
      name = taken.Next ?? taken.Default;
    }
  }

  /** Does a state's work, and returns the state, rule or catcher whose `Output` and `Next` apply. */
  private async enter(state, input, bind, variables) {
    const value = (template) => this.evaluate(template, bind());
    if (state.Type === 'Fail') throw new StatesError(await value(state.Error), await value(state.Cause));
    if (state.Type === 'Wait') await this.clock.sleep(await value(state.Seconds));
    for (const rule of state.Choices ?? []) {
      const matches = await value(rule.Condition);
      if (typeof matches !== 'boolean') throw new Error(`Not a boolean: ${rule.Condition}`);
      if (matches) return { taken: rule, bindings: bind(), result: input };
    }
    if (state.Type !== 'Task' && state.Type !== 'Parallel') return { taken: state, bindings: bind(), result: input };

    const request = await value(state.Arguments);
    for (let retries = 0; ; retries++) {
      try {
        const result = withinPayload(await this.work(state, request, variables), state.Resource ?? 'Parallel');
        return { taken: state, bindings: bind({ result }), result };
      } catch (error) {
        if (!(error instanceof StatesError)) throw error;
        const handles = ({ ErrorEquals }) =>
          ErrorEquals.some((x) => [error.error, 'States.ALL', 'States.TaskFailed'].includes(x));
        const retrier = state.Retry?.find(handles);
        if (retrier && retries < retrier.MaxAttempts) {
          await this.clock.sleep(Math.min(retrier.IntervalSeconds * 2 ** retries, retrier.MaxDelaySeconds));
          continue;
        }
        const errorOutput = { Error: error.error, Cause: error.cause };
        const catcher = state.Catch?.find(handles);
        if (!catcher) throw error;
        return { taken: catcher, bindings: bind({ errorOutput }), result: errorOutput };
      }
    }
  }

  private async work(state, request, variables) {
    if (state.Type === 'Parallel') {
      this.events += 2;
      return Promise.all(state.Branches.map((branch) => this.run(branch, request, variables)));
    }
    this.events += 3;
    const api = state.Resource.split(':::')[1];
    const result = await this.call(api, request);
    if (api.includes('.sync')) this.events++;
    return result;
  }

  private async evaluate(template, bindings) {
    if (Array.isArray(template)) return Promise.all(template.map((item) => this.evaluate(item, bindings)));
    if (typeof template === 'object' && template !== null) {
      const values = await this.evaluate(Object.values(template), bindings);
      return Object.fromEntries(Object.keys(template).map((key, index) => [key, values[index]]));
    }
    if (typeof template !== 'string' || !template.startsWith('{%')) return template;
    if (!compiled.has(template)) compiled.set(template, jsonata(template.slice(2, -2)));
    const functions = { parse: (text) => JSON.parse(text), now: () => this.clock.iso };
    const value = await compiled
      .get(template)
      .evaluate(undefined, { ...bindings, ...functions })
      .catch(({ message }) => {
        throw new Error(`${message} in ${template}`);
      });
    if (value === undefined) throw new Error(`No value for ${template}`);
    return JSON.parse(JSON.stringify(value));
  }
}

function withinPayload(data, where: string) {
  if (Buffer.byteLength(JSON.stringify(data)) > 256 * 1024) throw new Error(`The payload of ${where} is too large.`);
  return data;
}
