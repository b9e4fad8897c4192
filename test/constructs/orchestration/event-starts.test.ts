import { Validations } from 'aws-cdk-lib';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import { ContractForgeProject } from '../../../lib';
import { contract, deploy, writeProject } from '../support/projects';
import { Cloud, define, step } from './support/cloud';

const projectFile = writeProject({ orders: contract('orders'), stock: contract('stock') });

test('files start the pipeline only under the paths that its contracts read, and cdk-nag accepts it', () => {
  const shop = deploy(projectFile);
  Validations.of(shop.stack.node.root).addPlugins(new AwsSolutionsChecks(shop.stack.node.root));
  shop.project.startOnFiles(s3.Bucket.fromBucketName(shop.stack, 'Landing', 'landing'));

  shop.template.hasResourceProperties('AWS::Events::Rule', {
    EventPattern: {
      'detail-type': ['Object Created'],
      detail: {
        bucket: { name: ['landing'] },
        object: { key: ['orders', { prefix: 'orders/' }, 'stock', { prefix: 'stock/' }] },
      },
    },
  });
  shop.template.hasResourceProperties('Custom::S3BucketNotifications', {
    NotificationConfiguration: { EventBridgeConfiguration: {} },
  });
  shop.template.hasResourceProperties('AWS::Pipes::Pipe', {
    Target: shop.stack.resolve(shop.project.stateMachine.stateMachineArn),
    TargetParameters: { InputTemplate: '{"queue":true}' },
  });
});

test('a bucket that no contract reads is refused', () => {
  const { stack, project } = deploy(projectFile);
  const other = s3.Bucket.fromBucketName(stack, 'Other', 'other');

  expect(() => project.startOnFiles(other)).toThrow(/No contract .* Its contracts read s3:\/\/landing\/orders/);
});

test("another project's success starts the pipeline, through the same queue as files", () => {
  const shop = deploy(projectFile);
  const crmFile = writeProject({ people: contract('people') }, { project: { name: 'crm' } });
  const crm = new ContractForgeProject(shop.stack, 'Crm', {
    projectFile: crmFile,
    existingDatabases: ['shop_bronze', 'shop_ops'],
  });
  shop.project.startAfter(crm);
  shop.project.startOnFiles(s3.Bucket.fromBucketName(shop.stack, 'Landing', 'landing'));

  shop.template.resourceCountIs('AWS::Pipes::Pipe', 1);
  shop.template.hasResourceProperties('AWS::Events::Rule', {
    EventPattern: {
      detail: { status: ['SUCCEEDED'], stateMachineArn: [shop.stack.resolve(crm.stateMachine.stateMachineArn)] },
    },
  });
});

test('a start for files that land during a run waits its turn, where a scheduled one is skipped', async () => {
  const cloud = Object.assign(new Cloud(define([step('a')])), { jobs: { a: { seconds: 600 } } });
  const later = (seconds, input) => cloud.clock.sleep(seconds).then(() => cloud.start(input));
  const batch = [{ queue: true }, { queue: true }];
  const ended = await cloud.clock.run(Promise.all([cloud.start(), later(100, {}), later(200, batch)]));

  expect(ended.map(({ report }) => report.status)).toEqual(['SUCCESS', 'SKIPPED', 'SUCCESS']);
  expect(cloud.runs[1].started).toBeGreaterThanOrEqual(cloud.runs[0].ended);
});
