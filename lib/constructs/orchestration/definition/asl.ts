import { createHash } from 'node:crypto';
import { REPORT_STATE } from '../../../plan/pipeline/execution';

/** One state of the Amazon States Language, in its JSONata form. */
export interface State {
  readonly Type: 'Task' | 'Choice' | 'Pass' | 'Wait' | 'Parallel' | 'Succeed' | 'Fail';
  readonly [field: string]: unknown;
}

export type States = Readonly<Record<string, State>>;

/** Some states, and the one by which they are entered. */
export interface Flow {
  readonly StartAt: string;
  readonly States: States;
}

export function single(name: string, state: State): Flow {
  return { StartAt: name, States: { [name]: state } };
}

/** Joins flows that already lead from one to the next. */
export function chain(flows: readonly Flow[]): Flow {
  return { StartAt: flows[0]?.StartAt ?? '', States: Object.assign({}, ...flows.map(({ States }) => States)) };
}

/** The parts of the stack that states name. Any of them may be a token. */
export interface Wiring {
  readonly partition: string;
  readonly workgroup: string;
  readonly alertTopicArn: string;
  readonly checkFunction: string;
  /** Replaces the deploy-time placeholders in a text of the plan. */
  fill(text: string): string;
  stateMachineArn(name: string): string;
}

/**
 * Between steps, a state's input is `{ steps: StepOutcome[] }`: what has happened so far in its own branch, and the
 * names of the steps outside it that didn't succeed. Within a step, other fields hold that step's working values.
 */
export const OUTCOMES = '$states.input.steps';

/** The status of an outcome that a branch or a part was only told about. It is dropped on the way out. */
const UPSTREAM = 'UPSTREAM';

/** The input of a branch. Handing on every outcome would make the result of a Parallel state grow quadratically. */
export const HANDED_DOWN = `[${OUTCOMES}[status!='SUCCESS'].{'name':name,'status':'${UPSTREAM}'}]`;
export const HANDED_UP = `[${OUTCOMES}[status!='${UPSTREAM}']]`;

/** The error that a catcher has caught, as text. */
export const CAUGHT = "$states.errorOutput.Error & ': ' & $states.errorOutput.Cause";

/** The cause that a catcher has caught, parsed. A `.sync` task gives JSON once its work has started, and text before. */
export const CAUGHT_DETAIL = parsed('$states.errorOutput.Cause');

/** The object that a text holds as JSON, or an empty one if it is missing, cut short or anything else. */
export function parsed(text: string): string {
  return `($json := $trim('' & ${text}); $substring($json,0,1) & $substring($json,-1)='{}' ? $parse(${text}) : {})`;
}

/** Marks text as a JSONata expression, and drops the line breaks that laid it out. */
export function jsonata(expression: string): string {
  return `{% ${expression.trim().replace(/\n\s*/g, ' ')} %}`;
}

/** Text as a JSONata string. Single quotes, where they will do, need no escaping in a template. */
export function quote(text: string): string {
  return /^[\w .:/-]*$/.test(text) ? `'${text}'` : JSON.stringify(text);
}

/** Text as a field's value. It is quoted if it could pass for an expression, or has a line break, which linters refuse. */
export function plain(text: string): string {
  return /\{%|%\}|[\r\n]/.test(text) ? jsonata(quote(text)) : text;
}

export function quoteAll(texts: readonly string[]): string {
  return `[${texts.map(quote).join(',')}]`;
}

/** An output that adds outcomes and drops the working values. */
export function withOutcomes(expression: string): object {
  return { steps: jsonata(`[$append(${OUTCOMES}, ${expression})]`) };
}

/** An output that is the input with one working value set. */
export function carrying(field: string, expression: string): string {
  return jsonata(`$merge([$states.input, {'${field}': ${expression}}])`);
}

export function integration(wiring: Wiring, api: string): string {
  return `arn:${wiring.partition}:states:::${api}`;
}

/** Retries with full jitter, so that tasks which were refused together don't come back together. */
export function retry(errors: readonly string[], attempts: number, maxDelaySeconds = 60): object[] {
  return [
    {
      ErrorEquals: errors,
      IntervalSeconds: 5,
      MaxAttempts: attempts,
      MaxDelaySeconds: maxDelaySeconds,
      JitterStrategy: 'FULL',
    },
  ];
}

/** Catches everything: an uncaught error in one branch would abort the jobs of all the others. */
export function catchAll(next: string, output: unknown): object[] {
  return [{ ErrorEquals: ['States.ALL'], Output: output, Next: next }];
}

/** Leaves room for a suffix in the 80 characters of a state's name. */
const PLAIN_NAME = /^[\w.-]{1,58}$/;

/** The name of a step's task, or with `purpose` of one of its other states. No two steps share a name. */
export function stateName(step: string, purpose?: string): string {
  const stem = PLAIN_NAME.test(step) && step !== REPORT_STATE ? step : abbreviate(step, 58);
  return purpose === undefined ? stem : `${stem}: ${purpose}`;
}

/** A name of at most `length` safe characters, told apart from similar ones by a hash. */
export function abbreviate(name: string, length: number): string {
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${name.replace(/[^\w.-]/g, '_').slice(0, length - hash.length - 1)}-${hash}`;
}
