import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import validate from 'asl-validator';
import { Duration, Stage } from 'aws-cdk-lib';
import { Match } from 'aws-cdk-lib/assertions';
import { AwsSolutionsChecks } from 'cdk-nag';
import { changedResources, contract, deploy, writeProject } from '../support/projects';
import { arn, evaluate, object, rightsOf } from '../support/rights';
import { withProbe } from './support/probe-file';

const SCHEDULE = { cron: '0 6 * * 1-5', timezone: 'Europe/Lisbon' };
const JOB = 'contractforge_shop_bronze_orders';

const machinesOf = ({ template }) =>
  Object.values(template.findResources('AWS::StepFunctions::StateMachine')).map((x) => x.Properties);

describe('a scheduled project with an acceptance contract', () => {
  const contracts = {
    orders: contract('orders', { extensions: { aws: { glue_job: { max_retries: 1 } } } }),
    stock: contract('stock'),
  };
  const shop = deploy(withProbe(writeProject(contracts, { project: { schedule: SCHEDULE } })), {
    pipelineTimeout: Duration.hours(6),
  });

  test('its definition is valid', () => {
    const definition = JSON.parse(evaluate(machinesOf(shop)[0].DefinitionString));

    expect(definition.TimeoutSeconds).toBe(6 * 3600);
    expect(validate(definition).errorsText()).toBe('');
  });

  test('it passes cdk-nag', () => {
    expect(shop.template.toJSON().Resources).toBeDefined();
    expect(new AwsSolutionsChecks().validateScope(shop.stack).violations).toEqual([]);
  });

  test("its log group takes no room in the account's log delivery policy", () => {
    shop.template.hasResourceProperties('AWS::Logs::LogGroup', { LogGroupName: '/aws/vendedlogs/states/shop' });
  });

  test('a start that the schedule cannot make goes to a queue that is watched', () => {
    const [queue] = Object.keys(shop.template.findResources('AWS::SQS::Queue'));
    shop.template.hasResourceProperties('AWS::Scheduler::Schedule', {
      ScheduleExpressionTimezone: 'Europe/Lisbon',
      ScheduleExpression: shop.project.plan.schedule.expression,
      State: 'ENABLED',
      Target: Match.objectLike({ Input: '{}', DeadLetterConfig: { Arn: { 'Fn::GetAtt': [queue, 'Arn'] } } }),
    });
    shop.template.hasResourceProperties('AWS::CloudWatch::Alarm', {
      Dimensions: [{ Name: 'QueueName', Value: { 'Fn::GetAtt': [queue, 'QueueName'] } }],
    });
  });

  test("its role starts the project's jobs, reads the probed table and writes only verdicts and skips", () => {
    const may = rightsOf(shop.template, shop.project.node.findChild('Orchestration').node.findChild('Role').role);
    const { target, evidence } = shop.project.plan.steps[0].job.plan;
    const file = (folder) =>
      object(
        `${evaluate(shop.stack.resolve(shop.project.job('orders').target.location))
          .slice(5)
          .replace(/[^/]+\/orders$/, '')}${folder}/data/a.parquet`,
      );

    expect(may('glue:StartJobRun', arn('glue', `job/${JOB}`))).toBe(true);
    expect(may('glue:StartJobRun', arn('glue', `job/${JOB}_other`))).toBe(false);
    expect(may('athena:StartQueryExecution', arn('athena', 'workgroup/contractforge-shop'))).toBe(true);
    expect(may('glue:GetTable', arn('glue', 'table/shop_bronze/orders'))).toBe(true);
    expect(may('glue:GetPartitions', arn('glue', 'table/shop_bronze/orders'))).toBe(true);
    expect(may('glue:GetDatabase', arn('glue', 'database/default'))).toBe(true);
    expect(may('s3:GetObject', file(`${target.database}.db/orders`))).toBe(true);
    expect(may('s3:GetObject', file(`${target.database}.db/stock`))).toBe(false);
    expect(may('s3:PutObject', file(`${target.database}.db/orders`))).toBe(false);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_bronze/orders'))).toBe(false);
    expect(may('s3:PutObject', file(`${evidence.database}.db/ctrl_ingestion_acceptance`))).toBe(true);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_ops/ctrl_ingestion_acceptance'))).toBe(true);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_ops/ctrl_ingestion_runs'))).toBe(true);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_ops/ctrl_ingestion_errors'))).toBe(false);
  });
});

test("editing a contract's timeout and alerts changes only its own job and role", () => {
  const template = (orders) => deploy(writeProject({ orders, stock: contract('stock') })).template.toJSON();
  const edited = contract('orders', {
    extensions: { aws: { glue_job: { timeout_minutes: 5 } } },
    operations: {
      alert_on_failure: true,
      alert_on_quality_fail: true,
      freshness_sla_minutes: 60,
      runbook_url: 'https://example.com',
    },
  });

  const changed = changedResources(template(contract('orders')), template(edited));
  expect(changed).toEqual([expect.stringMatching(/^ShopJobs.*orders/), expect.stringMatching(/^ShopJobs.*orders/)]);
});

test('a probe that no history could hold is refused, with the most that fits', () => {
  const { project } = deploy(withProbe(writeProject({ orders: contract('orders') }), { max_attempts: 5000 }));
  expect(project.refusals).toEqual([
    expect.stringMatching(/max_attempts 5000.*holds 16\d\d probes.*raise sleep_between_s/s),
  ]);
});

test('a long probe runs in a part, which only the main state machine starts', () => {
  const shop = deploy(withProbe(writeProject({ orders: contract('orders') }), { max_attempts: 1600 }));
  const may = rightsOf(shop.template, shop.project.node.findChild('Orchestration').node.findChild('Role').role);

  expect(
    machinesOf(shop)
      .map((x) => x.StateMachineName)
      .sort(),
  ).toEqual(['shop', 'shop-part-1']);
  for (const { DefinitionString } of machinesOf(shop)) {
    expect(validate(JSON.parse(evaluate(DefinitionString))).errorsText()).toBe('');
  }
  expect(may('states:StartExecution', arn('states', 'stateMachine:shop-part-1'))).toBe(true);
  expect(may('glue:StartJobRun', arn('glue', `job/${JOB}`))).toBe(false);
  expect(new AwsSolutionsChecks().validateScope(shop.stack).violations).toEqual([]);
});

test("a large definition is an asset, whose substitutions leave the user's SQL alone", () => {
  const sql = `SELECT count(*) FROM shop_bronze.orders WHERE note IN ('\${late}', '${'x'.repeat(100_000)}')`;
  const shop = deploy(withProbe(writeProject({ orders: contract('orders') }), { pending_count_sql: sql }));
  const { DefinitionS3Location, DefinitionSubstitutions } = evaluate(machinesOf(shop)[0]);
  const text = readFileSync(join(Stage.of(shop.stack).outdir, `asset.${DefinitionS3Location.Key}`), 'utf8');

  const { States } = JSON.parse(text.replace(/\$\{(\w+)\}/g, (_, name) => DefinitionSubstitutions[name]));
  expect(States['orders: probe'].Arguments.QueryString).toContain(`'\${late}'`);
  expect(States['orders: alert'].Arguments.TopicArn).toBe('shopalertstopic');
  expect(States.orders.Resource).toBe('arn:aws:states:::glue:startJobRun.sync');
});
