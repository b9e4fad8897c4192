import { runSimulation } from '@cloud-copilot/iam-simulate';
import { Duration } from 'aws-cdk-lib';
import { Match } from 'aws-cdk-lib/assertions';
import * as events from 'aws-cdk-lib/aws-events';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as sns from 'aws-cdk-lib/aws-sns';
import { withProbe } from '../orchestration/support/probe-file';
import { contract, deploy, ENV, writeProject } from '../support/projects';
import { argumentsOf, arn, evaluate, object, policiesOf, rightsOf } from '../support/rights';

const operations = {
  alert_on_failure: true,
  alert_on_quality_fail: true,
  freshness_sla_minutes: 90,
  runbook_url: 'https://example.com/orders',
  owners: ['ana', 'joão'],
};
const projectFile = withProbe(writeProject({ orders: contract('orders', { operations }), stock: contract('stock') }));
const roleAt = ({ project }, ...path) =>
  [...path, 'Role'].reduce((scope, id) => scope.node.findChild(id), project).role;

describe('by default', () => {
  const shop = deploy(projectFile);

  test('a job carries its own alert settings, and one without any carries none', () => {
    const settings = (step) => argumentsOf(shop.template, shop.project.job(step))['--CONTRACTFORGE_ALERTS'];

    // Nothing in it that Glue's parsing of arguments could take for syntax.
    expect(settings('orders')).toMatch(/^[\w+/]+=*$/);
    expect(JSON.parse(atob(settings('orders')))).toEqual({
      contract: 'orders',
      failure: true,
      quality: true,
      freshness_minutes: 90,
      runbook: 'https://example.com/orders',
      notify: 'ana, joão',
    });
    expect(settings('stock')).toBeUndefined();
  });

  test("the monitor hears of the project's jobs, and can read no others", () => {
    shop.template.hasResourceProperties('AWS::Events::Rule', {
      EventPattern: Match.objectLike({
        source: ['aws.glue'],
        detail: { jobName: [{ prefix: 'contractforge_shop_bronze_' }, 'shop_maintenance'] },
      }),
    });
    shop.template.allResourcesProperties('AWS::Glue::Job', { Tags: { 'contractforge:pipeline': 'shop' } });
    const may = rightsOf(shop.template, roleAt(shop, 'Operations', 'Monitor'));
    const tagged = (pipeline) => ({ 'aws:ResourceTag/contractforge:pipeline': pipeline });
    for (const action of ['glue:BatchGetJobs', 'glue:GetJobRun', 'glue:GetJobRuns']) {
      expect(may(action, arn('glue', 'job/any'), tagged('shop'))).toBe(true);
      expect(may(action, arn('glue', 'job/any'), tagged('payroll'))).toBe(false);
    }
  });

  test("upkeep is considered nightly, works on the project's own tables, and can drop none", () => {
    shop.template.hasResourceProperties('AWS::Events::Rule', {
      ScheduleExpression: Match.stringLikeRegexp('^cron\\(\\d+ 3 \\* \\* \\? \\*\\)$'),
    });
    shop.template.hasResourceProperties('AWS::Glue::Trigger', { Type: 'ON_DEMAND' });
    const may = rightsOf(shop.template, shop.project.maintenanceJob.role);
    const folder = evaluate(shop.stack.resolve(shop.project.job('orders').target.location)).replace('s3://', '');

    expect(may('glue:UpdateTable', arn('glue', 'table/shop_bronze/orders'))).toBe(true);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_ops/ctrl_ingestion_runs'))).toBe(true);
    expect(may('s3:DeleteObject', object(`${folder}/data/a.parquet`))).toBe(true);
    expect(may('glue:UpdateTable', arn('glue', 'table/shop_bronze/theirs'))).toBe(false);
    expect(may('s3:DeleteObject', object(`${folder}_theirs/data/a.parquet`))).toBe(false);
    expect(may('glue:DeleteTable', arn('glue', 'table/shop_bronze/orders'))).toBe(false);
  });
});

test.each([
  ['the project', 'shopalertstopic', (stack) => ({ encryptionKey: new kms.Key(stack, 'OwnKey') })],
  [
    'the user',
    'pager',
    (stack) => ({ alertTopic: new sns.Topic(stack, 'Pager', { masterKey: new kms.Key(stack, 'OwnKey') }) }),
  ],
])('on a topic of %s under a customer key, the key and topic policies admit each publisher', async (_, name, props) => {
  const shop = deploy(projectFile, props);
  const resources = shop.template.toJSON().Resources;
  const idOf = (type, stem) =>
    Object.keys(resources).find((id) => resources[id].Type === type && id.toLowerCase().startsWith(stem));
  const topicArn = arn('sns', name);
  const known = { [idOf('AWS::SNS::Topic', name)]: topicArn };
  const onKey = evaluate(resources[idOf('AWS::KMS::Key', 'ownkey')].Properties.KeyPolicy.Statement);
  const onTopic = evaluate(resources[idOf('AWS::SNS::TopicPolicy', name)].Properties.PolicyDocument.Statement, known);
  const alarms = {
    Effect: 'Allow',
    Principal: { Service: 'cloudwatch.amazonaws.com' },
    Condition: { StringEquals: { 'aws:SourceAccount': ENV.account } },
  };

  expect(onTopic).toContainEqual({ ...alarms, Action: 'sns:Publish', Resource: topicArn, Sid: expect.any(String) });
  expect(onKey).toContainEqual({ ...alarms, Action: ['kms:Decrypt', 'kms:GenerateDataKey*'], Resource: '*' });
  const admits = async (role, action, resource, Statement) =>
    (
      await runSimulation(
        {
          identityPolicies: policiesOf(shop.template, role, known).map((policy, i) => ({ name: `p${i}`, policy })),
          resourcePolicy: { Version: '2012-10-17', Statement },
          serviceControlPolicies: [],
          resourceControlPolicies: [],
          request: {
            principal: `arn:aws:iam::${ENV.account}:role/publisher`,
            action,
            resource: { resource, accountId: ENV.account },
            contextVariables: { 'aws:SecureTransport': 'true' },
          },
        },
        {},
      )
    ).overallResult === 'Allowed';
  for (const role of [
    shop.project.job('orders').role,
    shop.project.job('stock').role,
    roleAt(shop, 'Operations', 'Monitor'),
    roleAt(shop, 'Orchestration'),
  ]) {
    expect(await admits(role, 'sns:Publish', topicArn, onTopic)).toBe(true);
    expect(await admits(role, 'kms:Decrypt', arn('kms', 'key/ownkey'), onKey)).toBe(true);
    expect(await admits(role, 'kms:GenerateDataKey', arn('kms', 'key/ownkey'), onKey)).toBe(true);
  }
  expect(await admits(shop.project.maintenanceJob.role, 'sns:Publish', topicArn, onTopic)).toBe(false);
});

test('an imported topic raises a finding that says what its policies need', () => {
  const { project } = deploy(projectFile, (scope) => ({
    alertTopic: sns.Topic.fromTopicAttributes(scope, 'Pager', {
      topicArn: arn('sns', 'pager'),
      keyArn: arn('kms', 'key/1'),
    }),
  }));

  expect(project.node.metadata.map(({ data }) => data)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/AWS_ALERT_POLICY_REQUIRED.*sns:Publish/),
      expect.stringMatching(/AWS_ALERT_POLICY_REQUIRED.*kms:GenerateDataKey/),
    ]),
  );
});

test('upkeep can be turned off', () => {
  expect(deploy(projectFile, { maintenance: { enabled: false } }).project.maintenanceJob).toBeUndefined();
});

test('upkeep settings that Glue would refuse, or that would endanger readers, are refused', () => {
  const maintenance = {
    schedule: events.Schedule.rate(Duration.days(1)),
    snapshotRetention: Duration.hours(1),
    numberOfWorkers: 1,
  };

  expect(deploy(projectFile, { maintenance }).project.refusals).toEqual(
    ['schedule', 'snapshotRetention', 'numberOfWorkers'].map((name) => expect.stringContaining(`maintenance.${name}`)),
  );
});
