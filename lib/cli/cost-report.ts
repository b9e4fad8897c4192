import { type CostReportOptions, costReport } from '../operations/cost/cost-report';
import type { CommandContext, CommandResult } from './command';
import { optionalProject, type ProjectOrDatabase } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

type Options = ProjectOrDatabase & BackendOptions & CostReportOptions;

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const plan = optionalProject(options);
  const report = await withBackend(options, context, { plan }, ({ store }) => costReport(store, { ...options, plan }));
  const { total, group_by, groups } = report;
  const advice = options.local ? 'Local runs cost nothing.' : 'Run `record-glue-cost` to record them.';
  return {
    json: report,
    sections: [
      {
        title: `Cost in ${report.currency} since ${report.since}`,
        columns: [...group_by, ...Object.keys(total)],
        rows: [...groups, { [String(group_by[0])]: 'Total', ...total }],
      },
      ...(total.runs_without_cost > 0
        ? [{ lines: [`Runs without a cost: ${total.runs_without_cost}. ${advice}`] }]
        : []),
    ],
  };
}
