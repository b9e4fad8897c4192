import type { FindingKind, StepPlan } from '../project-plan';

/**
 * The job argument that holds `AlertSettings`: on the job, they can be edited without touching anything shared. It is
 * JSON in Base64, since Glue's parsing of arguments doesn't keep plain JSON intact.
 */
export const ALERTS_ARGUMENT = '--CONTRACTFORGE_ALERTS';
export const ALERT_TOPIC_ARGUMENT = '--CONTRACTFORGE_ALERT_TOPIC';

/** The tag by which the monitor finds a project's jobs. Its value is the name of the state machine. */
export const PIPELINE_TAG = 'contractforge:pipeline';

export const ALERT_FINDINGS = {
  policyOutOfReach: {
    code: 'AWS_ALERT_POLICY_REQUIRED',
    severity: 'warning',
    summary: "The alert topic or its key is imported, so the stack can't admit CloudWatch's alarms to it.",
  },
} as const satisfies Record<string, FindingKind>;

/** As the runner's `alerts/notice.py` reads them. */
export interface AlertSettings {
  readonly contract: string;
  readonly failure?: boolean;
  readonly quality?: boolean;
  readonly freshness_minutes?: number;
  readonly runbook?: string;
  readonly notify?: string;
}

/** Undefined for a step that raises no alert. */
export function alertSettings({ name, job, acceptance }: StepPlan): AlertSettings | undefined {
  const operations = job?.contract.operations;
  const triggers = {
    failure: operations?.alert_on_failure || undefined,
    quality: operations?.alert_on_quality_fail || undefined,
    freshness_minutes: operations?.freshness_sla_minutes,
  };
  if (!acceptance && !Object.values(triggers).some(Boolean)) return undefined;
  const notify = [...(operations?.owners ?? []), ...(operations?.groups ?? [])].join(', ') || undefined;
  return { contract: name, ...triggers, runbook: operations?.runbook_url, notify };
}
