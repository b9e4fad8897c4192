import { batchSteps } from '../../../plan/pipeline/batches';
import { arrange, stepsOf } from '../../../plan/pipeline/series-parallel';
import type { OrchestrationPlan } from '../../../plan/project-plan';
import {
  abbreviate,
  CAUGHT,
  catchAll,
  chain,
  type Flow,
  HANDED_DOWN,
  HANDED_UP,
  integration,
  jsonata,
  quoteAll,
  retry,
  single,
  type Wiring,
  withOutcomes,
} from './asl';
import { overlapFlow } from './overlap';
import { isPart, type Part, type Work, withinLimits } from './parts';
import type { PipelineStep } from './pipeline-step';
import { REPORT_FLOW } from './report';
import { requestFlow } from './request';
import { batchFlow, type PipelineBatch } from './step';

/** One state machine, with what its role must be able to start. */
export interface Machine {
  readonly name: string;
  readonly definition: Flow & { readonly QueryLanguage: 'JSONata'; readonly TimeoutSeconds?: number };
  readonly steps: readonly PipelineStep[];
  readonly parts: readonly Machine[];
}

/** Step Functions passes 256 KiB between states, and the outcomes of all steps travel together. */
const OUTCOME_BYTES = 250_000;
const LONGEST_ERROR = 500;

/** How much of its error each step may keep. Negative if the outcomes don't fit even without errors. */
export function errorLength(steps: readonly PipelineStep[]): number {
  const sizes = steps.map(({ name, acceptance }) => 2 * Buffer.byteLength(name) + 130 + (acceptance ? 300 : 0));
  const spare = OUTCOME_BYTES - sizes.reduce((sum, size) => sum + size, 0);
  // A character can take three bytes.
  return Math.min(LONGEST_ERROR, Math.floor(spare / steps.length / 3));
}

/** The state machine that runs a project's steps, which must be listed dependencies first. */
export function definePipeline(plan: OrchestrationPlan, steps: readonly PipelineStep[], wiring: Wiring): Machine {
  const pipeline = { name: plan.stateMachineName, wiring, errorLength: errorLength(steps), partCount: 0 };
  const writer = new MachineWriter(pipeline);
  const body = writer.flow(withinLimits(arrange(batchSteps(steps))), REPORT_FLOW.StartAt);
  const overlap = overlapFlow(plan, body.StartAt, wiring);
  const request = requestFlow(steps.map(({ name }) => name).sort(), overlap.StartAt, wiring);
  return writer.machine(plan.stateMachineName, chain([request, overlap, body, REPORT_FLOW]));
}

interface Pipeline {
  readonly name: string;
  readonly wiring: Wiring;
  readonly errorLength: number;
  partCount: number;
}

/** Writes the states of one machine, and notes the jobs and parts that they start. */
class MachineWriter {
  private readonly steps: PipelineStep[] = [];
  private readonly parts: Machine[] = [];
  private parallelCount = 0;

  constructor(private readonly pipeline: Pipeline) {}

  public machine(name: string, flow: Flow): Machine {
    return { name, definition: { QueryLanguage: 'JSONata', ...flow }, steps: this.steps, parts: this.parts };
  }

  public flow(work: Work, next: string): Flow {
    if (work.kind === 'step') return isPart(work.step) ? this.part(work.step, next) : this.batch(work.step, next);
    if (work.kind === 'parallel') return this.parallel(work.children, next);
    const flows: Flow[] = [];
    for (const child of work.children.toReversed()) flows.push(this.flow(child, flows.at(-1)?.StartAt ?? next));
    return chain(flows.reverse());
  }

  private batch(batch: PipelineBatch, next: string): Flow {
    this.steps.push(...batch.steps);
    return batchFlow(batch, next, this.pipeline.wiring, this.pipeline.errorLength);
  }

  private parallel(children: readonly Work[], next: string): Flow {
    const number = ++this.parallelCount;
    return single(`Parallel ${number}`, {
      Type: 'Parallel',
      Arguments: { steps: jsonata(HANDED_DOWN) },
      Branches: children.map((child, index) => this.branch(child, `Branch ${number}.${index + 1} done`)),
      Output: withOutcomes('[$states.result.steps]'),
      Next: next,
    });
  }

  private branch(work: Work, end: string): Flow {
    return chain([this.flow(work, end), single(end, { Type: 'Succeed', Output: { steps: jsonata(HANDED_UP) } })]);
  }

  private part({ work }: Part, next: string): Flow {
    const { wiring, name: pipelineName } = this.pipeline;
    const number = ++this.pipeline.partCount;
    const name = `${pipelineName.length > 70 ? abbreviate(pipelineName, 70) : pipelineName}-part-${number}`;
    const writer = new MachineWriter(this.pipeline);
    const body = writer.branch(work, 'Part done');
    const entry = single('Read the input', {
      Type: 'Pass',
      Assign: handedOn((name) => `$states.input.${name}`),
      Output: { steps: jsonata('$states.input.steps') },
      Next: body.StartAt,
    });
    this.parts.push(writer.machine(name, chain([entry, body])));
    const lost = `$map(${quoteAll(namesIn(work))}, function($name) {
      {'name': $name, 'status': 'FAILED', 'error': $substring(${CAUGHT}, 0, ${this.pipeline.errorLength})} })`;
    return single(`Part ${number}`, {
      Type: 'Task',
      Resource: integration(wiring, 'states:startExecution.sync:2'),
      Arguments: {
        StateMachineArn: wiring.stateMachineArn(name),
        Input: { steps: jsonata(HANDED_DOWN), ...handedOn((name) => `$${name}`) },
      },
      Retry: retry(['StepFunctions.ExecutionLimitExceededException', 'StepFunctions.AWSStepFunctionsException'], 6),
      Output: withOutcomes('[$states.result.Output.steps]'),
      Catch: catchAll(next, withOutcomes(lost)),
      Next: next,
    });
  }
}

function namesIn(work: Work): string[] {
  return stepsOf(work).flatMap((item) => (isPart(item) ? namesIn(item.work) : item.steps.map(({ name }) => name)));
}

/** The variables that a part gets from the machine that starts it. */
function handedOn(value: (name: string) => string): Record<string, string> {
  return Object.fromEntries(['chosen', 'ancestry', 'force'].map((name) => [name, jsonata(value(name))]));
}
