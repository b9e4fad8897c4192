import { Template } from 'aws-cdk-lib/assertions';
import * as iam from 'aws-cdk-lib/aws-iam';
import { contract, deploy, writeProject } from './support/projects';
import { object, rightsOf } from './support/rights';

const folder = (table) => `shopwarehousebucket/_contractforge/repairs/shop_bronze/${table}`;
const record = (table) => object(`${folder(table)}/rejected/0000000001-a/rows/part-0.parquet`);
const request = (table) => object(`${folder(table)}/requests/a.json`);

const GRANTS = {
  starter: (project, role) => project.grantStartExecution(role),
  auditor: (project, role) => project.evidence.grantAudit(role),
  operator: (project, role) => project.job('orders').grantRepair(role),
  reader: (project, role) => project.job('orders').grantReadRejected(role),
};

test('only the step itself and an explicit grant reach its rejected records and its requests', () => {
  const keeping = { extensions: { aws: { keep_rejected_days: 200 } } };
  const { project, stack } = deploy(writeProject({ orders: contract('orders'), other: contract('other', keeping) }));
  const roles = { orders: project.job('orders').role, other: project.job('other').role };
  for (const [name, grant] of Object.entries(GRANTS)) {
    roles[name] = new iam.Role(stack, name, { assumedBy: new iam.AccountRootPrincipal() });
    grant(project, roles[name]);
  }
  const template = Template.fromStack(stack);
  const allowed = (action, resource) =>
    Object.keys(roles).filter((name) => rightsOf(template, roles[name])(action, resource));

  expect(allowed('s3:GetObject', record('orders'))).toEqual(['orders', 'reader']);
  expect(allowed('s3:PutObject', request('orders'))).toEqual(['orders', 'operator']);
  expect(allowed('s3:PutObject', request('other'))).toEqual(['other']);
  expect(JSON.stringify(template.toJSON())).toContain('{"ExpirationInDays":201,"Prefix":"_contractforge/repairs/"');
});

test("a source that encloses the warehouse doesn't open other steps' records", () => {
  const contracts = {
    all: contract('all', { source: { type: 'parquet', path: 's3://lake/' } }),
    other: contract('other'),
  };
  const { template, project } = deploy(writeProject(contracts, { aws: { iceberg: { warehouse: 's3://lake/w/' } } }));
  const may = rightsOf(template, project.job('all').role);
  const reads = (table) => may('s3:GetObject', object(`lake/w/_contractforge/repairs/shop_bronze/${table}/rejected/a`));
  expect([reads('all'), reads('other')]).toEqual([true, false]);
});
