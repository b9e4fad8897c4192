import { LOAD_FINDINGS, type Project } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { type Report, under } from '../findings/report';
import { checkGivenRole, checkName, NAME_RULES } from '../names/aws-values';
import { prefixed } from '../names/names';
import type { SchedulePlan } from '../project-plan';
import { scheduleExpression } from './cron';
import { ianaZone } from './time-zone';

export const SCHEDULER_DUTY = 'start the state machine and send to the dead-letter queue';

/** The project's schedule, if it has one. `sharedRoleArn` serves unless the schedule names a role of its own. */
export function planSchedule(
  { name: project, schedule }: Project,
  prefix: string,
  sharedRoleArn: string | undefined,
  report: Report,
): SchedulePlan | undefined {
  if (!schedule) return undefined;
  const aws = schedule.adapters?.aws ?? {};
  const awsPath = ['schedule', 'adapters', 'aws'];
  const pathOf = (field: 'cron' | 'timezone') => (aws[field] === undefined ? ['schedule', field] : [...awsPath, field]);
  const paused = aws.paused === true || aws.pause_status === 'PAUSED';
  const enabled = !paused && (aws.state ? aws.state === 'ENABLED' : (aws.enabled ?? schedule.enabled ?? true));

  const timing = aws.expression ?? aws.cron ?? schedule.cron;
  if (timing === undefined) {
    const { max_concurrent_runs: _runs, queue: _queue, adapters: _adapters, ...timed } = schedule;
    if (enabled && Object.keys({ ...timed, ...aws }).length > 0) {
      report(LOAD_FINDINGS.ignored, ['schedule'], 'The schedule has no times, so nothing starts.', "Set 'cron'.");
    }
    return undefined;
  }
  const translated = scheduleExpression(timing);
  if ('fault' in translated) {
    const path = aws.expression === undefined ? pathOf('cron') : [...awsPath, 'expression'];
    const fix = "Write minute, hour, day, month and weekday, such as '0 6 * * 1-5'.";
    report(PROJECT_FINDINGS.schedule, path, `'${timing}' can't be scheduled: ${translated.fault}.`, fix);
  }
  const statedZone = aws.timezone ?? schedule.timezone ?? 'UTC';
  const timezone = ianaZone(statedZone);
  if (!timezone) {
    const fix = "Use an IANA name, such as 'Europe/Berlin' or 'UTC'.";
    report(PROJECT_FINDINGS.schedule, pathOf('timezone'), `'${statedZone}' is not a time zone.`, fix);
  }

  const reportAws = under(report, ...awsPath);
  const defaultName = `${prefixed(prefix, project).replace(/[^A-Za-z0-9.-]/g, '-')}-schedule`;
  const name = aws.name ? prefixed(prefix, aws.name) : defaultName;
  checkName(NAME_RULES.schedule, name, aws.name ? [...awsPath, 'name'] : ['name'], report);
  if (aws.group_name) checkName(NAME_RULES.scheduleGroup, aws.group_name, ['group_name'], reportAws);
  if (aws.role_arn) checkGivenRole(aws.role_arn, SCHEDULER_DUTY, ['role_arn'], reportAws);

  if ('fault' in translated || !timezone) return undefined;
  return {
    name,
    groupName: aws.group_name,
    expression: translated.expression,
    timezone,
    enabled,
    flexibleWindowMinutes: aws.flexible_time_window === 'OFF' ? undefined : aws.flexible_time_window,
    roleArn: aws.role_arn ?? sharedRoleArn,
    tags: schedule.tags ?? {},
  };
}
