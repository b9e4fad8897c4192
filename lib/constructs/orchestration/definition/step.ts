import type { Batch } from '../../../plan/pipeline/batches';
import { VIOLATED } from '../../../plan/pipeline/execution';
import { acceptanceEvents, acceptanceFlow } from './acceptance';
import {
  carrying,
  chain,
  type Flow,
  jsonata,
  OUTCOMES,
  quote,
  quoteAll,
  single,
  stateName,
  type Wiring,
  withOutcomes,
} from './asl';
import { jobRunEvents, jobRunFlow } from './job-run';
import { type PipelineStep, runOf } from './pipeline-step';

export type PipelineBatch = Batch<PipelineStep>;

/** The working values that last from one step of a shared job to the next. */
const SHARED = { runs: jsonata('$states.input.runs'), job: jsonata('$states.input.job') };

/** The states that decide whether a batch's steps run, run them, and add their outcomes to the others. */
export function batchFlow({ steps }: PipelineBatch, next: string, wiring: Wiring, errorLength: number): Flow {
  const [step] = steps;
  if (step.sharedJob !== undefined) return sharedFlow(steps, next, wiring, errorLength);
  const ending = endingFlow(step, next, wiring, errorLength);
  const running = jobRunFlow(step, quoteAll([step.id]), ending.StartAt, wiring);
  return chain([gate(step, 'due?', running.StartAt, next), running, ending]);
}

/** The most history events that a batch can add, with its share of the Parallel states around it. */
export function batchEvents({ steps }: PipelineBatch): number {
  const databases = new Set(steps.map(({ evidence }) => evidence.database)).size;
  const endings = steps.map(({ acceptance }) => 4 + (acceptance ? acceptanceEvents(acceptance) : 0));
  return endings.reduce((sum, events) => sum + events, 18 + jobRunEvents(steps[0], databases));
}

/** Runs the job for all steps that no outside failure stops, and then takes their outcomes one by one. */
function sharedFlow(steps: PipelineBatch['steps'], next: string, wiring: Wiring, errorLength: number): Flow {
  const [first] = steps;
  const done = single(stateName(first.name, 'job done'), { Type: 'Pass', Output: withOutcomes('[]'), Next: next });
  const endings = [done];
  for (const step of steps.toReversed()) {
    const following = endings[0]?.StartAt ?? next;
    const ending = endingFlow(step, following, wiring, errorLength, SHARED);
    endings.unshift(gate(step, 'ran?', ending.StartAt, following, SHARED), ending);
  }
  const ran = single(stateName(first.name, 'job ended'), {
    Type: 'Pass',
    Output: {
      steps: jsonata(OUTCOMES),
      runs: jsonata('[$states.input.runs, {}][0]'),
      job: jsonata('[$states.input.run, {}][0]'),
    },
    Next: endings[0]?.StartAt,
  });
  const running = jobRunFlow(first, '$states.input.due', ran.StartAt, wiring);
  const decide = single(stateName(first.name, 'any due?'), {
    Type: 'Choice',
    Choices: [{ Condition: jsonata('$count($states.input.due) > 0'), Next: running.StartAt }],
    Default: ran.StartAt,
  });
  const choose = { Type: 'Pass' as const, Output: carrying('due', dueAmong(steps)), Next: decide.StartAt };
  return chain([single(stateName(first.name, 'choose'), choose), decide, running, ran, ...endings]);
}

/** The ids of the chosen steps that no failure so far has stopped. */
function dueAmong(steps: readonly PipelineStep[]): string {
  const members = steps.map(
    ({ name, id, dependsOn }) => `{'name':${quote(name)},'id':${quote(id)},'after':${quoteAll(dependsOn)}}`,
  );
  return `[$reduce([${members.join(',')}], function($seen, $step) {
      $exists($filter($step.after, function($name) { $name in $seen.stopped }))
        ? {'stopped': [$append($seen.stopped, $step.name)], 'due': $seen.due}
        : {'stopped': $seen.stopped, 'due': [$append($seen.due, $step.name in $chosen ? $step.id)]} },
    {'stopped': [${OUTCOMES}[status!='SUCCESS'].name], 'due': []}).due]`;
}

/** A step that wasn't chosen is marked as skipped too, so that a failure reaches the chosen steps behind it. */
function gate({ name, dependsOn }: PipelineStep, purpose: string, chosen: string, next: string, kept = {}): Flow {
  const stopped = {
    Condition: jsonata(`$exists(${OUTCOMES}[status!='SUCCESS' and name in ${quoteAll(dependsOn)}])`),
    Output: { ...withOutcomes(`{'name':${quote(name)},'status':'SKIPPED','skip_reason':'upstream_failed'}`), ...kept },
    Next: next,
  };
  return single(stateName(name, purpose), {
    Type: 'Choice',
    Choices: [
      ...(dependsOn.length > 0 ? [stopped] : []),
      { Condition: jsonata(`${quote(name)} in $chosen`), Next: chosen },
    ],
    Default: next,
  });
}

/** Probes the step if it has an acceptance contract, and adds its outcome. */
function endingFlow(step: PipelineStep, next: string, wiring: Wiring, errorLength: number, kept = {}): Flow {
  const Output = { ...withOutcomes(outcome(step, errorLength)), ...kept };
  const record = single(stateName(step.name, 'outcome'), { Type: 'Pass', Output, Next: next });
  return step.acceptance ? chain([acceptanceFlow(step, step.acceptance, record.StartAt, wiring), record]) : record;
}

function outcome(step: PipelineStep, errorLength: number): string {
  const { name, expectedResult, acceptance } = step;
  const failed = (error: string) => `'status':'FAILED','error':$substring(${error},0,${errorLength})`;
  const expected = expectedResult === 'failed' ? `,'expected':$run.JobRunState='FAILED' ? true` : '';
  const jobFailed = `{${failed('[$run.ErrorMessage,$run.JobRunState][0]')}${expected}}`;
  const loaded = acceptance
    ? `$merge([{'acceptance':$states.input.verdict},
        $states.input.verdict.status='${VIOLATED}' ? {'status':'${VIOLATED}'}
        : $exists($states.input.fault) ? {${failed('$states.input.fault')}} : {'status':'SUCCESS'}])`
    : `{'status':'SUCCESS'}`;
  return `($run := ${runOf(step)};
    $merge([{'name':${quote(name)}},
      $exists($run.skipped) ? {'skip_reason':$run.skipped,'skip_id':$run.Id} : {'job_run_id':$run.Id},
      $run.JobRunState='SUCCEEDED' ? ${loaded} : ${jobFailed}]))`;
}
