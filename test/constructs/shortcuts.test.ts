import { isBuiltin } from 'node:module';
import * as iam from 'aws-cdk-lib/aws-iam';
import { checkFiles } from '../../lib/constructs/assets/check-files';
import { contract, deploy, writeProject } from './support/projects';
import { arn, evaluate, object, rightsOf } from './support/rights';

const shared = { mode: 'overwrite', extensions: { aws: { shared_job: 'small' } } };
const shop = deploy(
  writeProject(
    { orders: contract('orders', shared), stock: contract('stock', shared), payroll: contract('payroll') },
    { aws: { iceberg: { warehouse: 's3://lake' } } },
  ),
);
const reader = new iam.Role(shop.stack, 'Reader', { assumedBy: new iam.AccountRootPrincipal() });
shop.project.job('stock').grantReadTarget(reader);
const folderOf = (step) => evaluate(shop.stack.resolve(shop.project.job(step).target.location)).replace('s3://', '');

test('the steps of a shared job have one Glue job, whose role reaches what each needs and no more', () => {
  const jobs = Object.values(shop.template.findResources('AWS::Glue::Job')).map(({ Properties }) => Properties.Name);
  expect(jobs.sort()).toEqual(['contractforge_shop_bronze_payroll', 'shop_maintenance', 'shop_small']);
  const may = rightsOf(shop.template, shop.project.job('stock').role);
  const reach = (step) => [
    may('s3:GetObject', object(`landing/${step}/a.parquet`)),
    may('glue:UpdateTable', arn('glue', `table/shop_bronze/${step}`)),
  ];
  expect(['orders', 'stock', 'payroll'].flatMap(reach)).toEqual([true, true, true, true, false, false]);
});

test("a grant on one of those steps' tables reaches no other", () => {
  const may = rightsOf(shop.template, reader);
  expect(['stock', 'orders'].map((step) => may('s3:GetObject', object(`${folderOf(step)}/data/a`)))).toEqual([
    true,
    false,
  ]);
});

test("the check's role lists sources and reads metadata, and can read no data or start a job", () => {
  const may = rightsOf(shop.template, shop.project.orchestration.check.role);
  const list = (prefix) => may('s3:ListBucket', object('landing'), { 's3:prefix': prefix });
  const state = 'lake/_contractforge/state/shop_bronze/orders';
  const read = (path) => may('s3:GetObject', object(path));

  expect([list('orders/'), list('hr/')]).toEqual([true, false]);
  expect([`${folderOf('orders')}/metadata/1.metadata.json`, `${state}/_receipt.json`].map(read)).toEqual([true, true]);
  const data = [
    'landing/orders/a.parquet',
    `${folderOf('orders')}/data/a.parquet`,
    `${folderOf('orders')}/metadata/a-m0.avro`,
    `${state}/0000000001-a/state.json.gz`,
    'lake/shop_ops.db/ctrl_ingestion_quarantine/data/a.parquet',
  ];
  expect(data.filter(read)).toEqual([]);
  expect(may('glue:StartJobRun', arn('glue', 'job/shop_maintenance'))).toBe(false);
});

test("the check's code needs nothing that Lambda's runtime lacks", () => {
  const required = Object.values(checkFiles()).flatMap((text) => [...text.matchAll(/require\(["']([^."'][^"']*)/g)]);
  const packages = new Set(required.map(([, name]) => name).filter((name) => !isBuiltin(name)));
  expect([...packages].sort()).toEqual(['@aws-sdk/client-glue', '@aws-sdk/client-s3']);
});
