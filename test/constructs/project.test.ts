import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as alpha from '@aws-cdk/aws-glue-alpha';
import { CfnParameter, RemovalPolicy, Stack, Stage } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import * as glue from 'aws-cdk-lib/aws-glue';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { ContractForgeProject } from '../../lib';
import { serializeJobPlan } from '../../lib/job-plan';
import { contract, deploy, ENV, testApp, warnings, writeProject } from './support/projects';
import { argumentsOf, arn, evaluate, object, policiesOf, rightsOf } from './support/rights';

const JOB = 'contractforge_shop_bronze_orders';
const orders = (fields = {}, options = {}) => writeProject({ orders: contract('orders', fields) }, options);
const glueJob = (glue_job) => ({ extensions: { aws: { glue_job } } });
const staged = (stack, uri) => join(Stage.of(stack).outdir, `asset.${uri.split('/').pop()}`);
const propertiesOf = (template, type) => Object.values(template.findResources(type)).map((x) => evaluate(x.Properties));

describe('by default', () => {
  const shop = deploy(orders());
  const job = shop.project.job('orders');

  test('a contract is a job and a role', () => {
    const resources = job.node.findAll().flatMap((node) => node.cfnResourceType ?? []);
    expect(resources.sort()).toEqual(['AWS::Glue::Job', 'AWS::IAM::Role']);
    shop.template.hasResourceProperties('AWS::Glue::Job', {
      Name: JOB,
      GlueVersion: '5.1',
      WorkerType: 'G.1X',
      NumberOfWorkers: 2,
      Timeout: 60,
      MaxRetries: 0,
      ExecutionProperty: { MaxConcurrentRuns: 1 },
    });
  });

  test('the job gets the very plan that the planner made', () => {
    const file = staged(shop.stack, argumentsOf(shop.template, job)['--CONTRACTFORGE_PLAN']);
    expect(readFileSync(file, 'utf8')).toBe(serializeJobPlan(shop.project.plan.steps[0].job.plan));
  });

  test("the runner's zip holds its package and nothing else", () => {
    const folder = staged(shop.stack, argumentsOf(shop.template, job)['--extra-py-files']).replace(/\.zip$/, '');
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    expect(files).toContain(join('contractforge_runner', 'run.py'));
    expect(files.filter((file) => !/^contractforge_runner(?!.*__pycache__)[\w/\\]*(\.py)?$/.test(file))).toEqual([]);
  });

  test('whatever holds data outlives the stack, unless its creation rolls back', () => {
    for (const type of ['AWS::S3::Bucket', 'AWS::KMS::Key', 'AWS::Glue::Database']) {
      shop.template.allResources(type, { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' });
    }
    shop.template.resourceCountIs('AWS::Glue::Table', 0);
  });

  test('the security configuration goes with the stack, so that its name is free for the next deployment', () => {
    shop.template.allResources('AWS::Glue::SecurityConfiguration', { DeletionPolicy: 'Delete' });
    expect(rightsOf(shop.template, job.role)('glue:GetSecurityConfiguration', '*')).toBe(true);
  });

  test('query results are encrypted, in the warehouse', () => {
    expect(propertiesOf(shop.template, 'AWS::Athena::WorkGroup')[0].WorkGroupConfiguration).toMatchObject({
      EnforceWorkGroupConfiguration: true,
      ResultConfiguration: {
        OutputLocation: 's3://shopwarehousebucket/_athena-results/contractforge-shop/',
        EncryptionConfiguration: { EncryptionOption: 'SSE_KMS', KmsKey: arn('kms', 'key/shopkey') },
      },
    });
  });

  test('the key admits CloudWatch Logs', () => {
    const { Statement } = propertiesOf(shop.template, 'AWS::KMS::Key')[0].KeyPolicy;
    expect(Statement).toContainEqual(
      expect.objectContaining({ Principal: { Service: 'logs.eu-west-1.amazonaws.com' } }),
    );
  });

  test('an unknown step is named, with the nearest one', () => {
    expect(() => shop.project.job('order')).toThrow("no step named 'order'. Did you mean 'orders'?");
  });

  test("the metrics are the state machine's", () => {
    const metrics = [shop.project.metricSucceeded(), shop.project.metricFailed(), shop.project.metricDuration()];
    expect(metrics.map((x) => x.metricName)).toEqual(['ExecutionsSucceeded', 'ExecutionsFailed', 'ExecutionTime']);
  });
});

describe('findings', () => {
  const filtered = { access: { row_filters: [{ name: 'eu', function: 'f', columns: ['region'] }] } };

  test('a refused contract stops synthesis, with its place', () => {
    const { stack, project } = deploy(orders({ mode: 'upsert' }));
    expect(() => Template.fromStack(stack)).toThrow(/orders\.ingestion\.yaml:\d+:\d+.*MERGE_KEYS_REQUIRED/s);
    expect(() => project.stateMachine).toThrow(/the project is refused.*MERGE_KEYS_REQUIRED/s);
  });

  test('a review finding stops it until acknowledged', () => {
    const { project, stack } = deploy(orders(filtered));
    const { code } = project.plan.steps[0].findings.find(({ severity }) => severity === 'review');
    expect(() => Template.fromStack(stack)).toThrow(code);
    const accepted = deploy(orders(filtered), { acknowledge: { [code]: 'Applied by the data lake team.' } });
    Annotations.fromStack(accepted.stack).hasInfo('*', Match.stringLikeRegexp('Applied by the data lake team'));
  });

  test("the stack's own settings can't be honoured by a construct", () => {
    const file = orders(
      {},
      { environment: { artifacts: { uri: 's3://artifacts/shop/' } }, aws: { region: 'us-east-1' } },
    );
    expect(warnings(deploy(file).stack)).toMatch(/AWS_REGION_DIFFERS.*AWS_ARTIFACTS_URI_IGNORED/s);
  });

  test('two projects may not create one database', () => {
    const stack = new Stack(testApp(), 'Test');
    const add = (id, props = {}) => {
      const target = { schema: id, table: 'orders' };
      return new ContractForgeProject(stack, id, {
        projectFile: orders({ target }, { project: { name: id } }),
        ...props,
      });
    };
    add('one');
    expect(add('two', { existingDatabases: ['shop_ops'] }).refusals).toEqual([]);
    expect(add('three').refusals).toEqual([expect.stringContaining("existingDatabases: ['shop_ops']")]);
  });

  test("arguments past Glue's limit are refused", () => {
    const { project } = deploy(orders(glueJob({ default_arguments: { '--list': 'x '.repeat(140_000) } })));
    expect(project.refusals.join()).toMatch(/AWS_LIMIT_EXCEEDED.*arguments of the job.*AWS allows 260000/);
  });
});

describe('tokens in parameters', () => {
  const file = orders({ source: { type: 'parquet', path: '{{ parameter:landing }}/orders/' } });

  test('travel as job arguments, and stay out of the plan', () => {
    const { template, project, stack } = deploy(file, (scope) => ({
      parameters: { landing: new s3.Bucket(scope, 'Inbox').s3UrlForObject('in') },
    }));
    const given = argumentsOf(template, project.job('orders'));
    expect(Object.values(given)).toContain('landing=inbox');
    const plan = readFileSync(staged(stack, given['--CONTRACTFORGE_PLAN']), 'utf8');
    expect(plan).toContain('s3://{{ deploy:landing }}/in/orders/');
    expect(plan).not.toContain('Token[');
  });

  test('are refused when they hide the bucket', () => {
    const { project } = deploy(file, (scope) => ({
      parameters: { landing: new CfnParameter(scope, 'Uri').valueAsString },
    }));
    expect(project.refusals.join()).toContain('s3UrlForObject');
  });
});

test('settings of the contract reach the job, with the rights that they need', () => {
  const file = orders({
    extensions: {
      aws: {
        glue_job: {
          execution_class: 'FLEX',
          auto_scaling: true,
          connection_names: ['vpc'],
          spark_conf: { 'spark.task.maxFailures': '2' },
          default_arguments: { '--enable-metrics': 'true', '--TempDir': 's3://scratch/orders/' },
        },
        dependencies: { extra_jars: ['s3://libs/driver.jar'], extra_py_files: ['s3://libs/mine.zip'] },
      },
    },
  });
  const { template, project } = deploy(file);
  template.hasResourceProperties('AWS::Glue::Job', {
    Name: JOB,
    ExecutionClass: 'FLEX',
    Connections: { Connections: ['vpc'] },
  });
  expect(argumentsOf(template, project.job('orders'))).toMatchObject({
    '--enable-auto-scaling': 'true',
    '--extra-jars': 's3://libs/driver.jar',
    '--extra-py-files': expect.stringMatching(/\.zip,s3:\/\/libs\/mine\.zip$/),
    '--conf': expect.stringContaining(' --conf spark.task.maxFailures=2'),
  });
  const may = rightsOf(template, project.job('orders').role);
  expect(may('s3:GetObject', object('libs/driver.jar'))).toBe(true);
  expect(may('s3:PutObject', object('scratch/orders/a'))).toBe(true);
  expect(may('glue:GetConnection', arn('glue', 'connection/vpc'))).toBe(true);
  expect(may('cloudwatch:PutMetricData', '*', { 'cloudwatch:namespace': 'Glue' })).toBe(true);
});

test.each([
  ['stable', glue],
  ['alpha', alpha],
])('the %s Glue constructs are accepted', (_, module) => {
  const { template, project } = deploy(orders(), (stack) => {
    const key = new kms.Key(stack, 'LogKey');
    const cloudWatchEncryption =
      module === glue ? glue.CloudWatchEncryption.kms(key) : { mode: alpha.CloudWatchEncryptionMode.KMS, kmsKey: key };
    return {
      existingDatabases: [new module.Database(stack, 'Bronze', { databaseName: 'shop_bronze' })],
      connections: { orders: [new module.Connection(stack, 'Vpc', { type: module.ConnectionType.NETWORK })] },
      securityConfiguration: new module.SecurityConfiguration(stack, 'Secure', { cloudWatchEncryption }),
    };
  });
  const names = propertiesOf(template, 'AWS::Glue::Database').map(({ DatabaseInput }) => DatabaseInput.Name);
  expect(names.sort()).toEqual(['shop_bronze', 'shop_ops']);
  expect(propertiesOf(template, 'AWS::Glue::Job')).toContainEqual(
    expect.objectContaining({ Name: JOB, Connections: { Connections: ['vpc'] }, SecurityConfiguration: 'secure' }),
  );
  expect(JSON.stringify(policiesOf(template, project.job('orders').role))).toContain('key/logkey');
});

describe('existing resources', () => {
  const KEY = arn('kms', 'key/mine');
  const named = { aws: { iceberg: { warehouse: 's3://lake/warehouse/' } } };

  test('a named warehouse needs no bucket, and keeps its own encryption', () => {
    const { template, project } = deploy(orders({}, named));
    template.resourceCountIs('AWS::S3::Bucket', 0);
    expect(argumentsOf(template, project.job('orders'))['--conf']).not.toContain('s3.sse');
  });

  test('a given key encrypts the tables there too', () => {
    const { template, project } = deploy(orders({}, named), (stack) => ({
      encryptionKey: kms.Key.fromKeyArn(stack, 'K', KEY),
    }));
    template.resourceCountIs('AWS::KMS::Key', 0);
    expect(argumentsOf(template, project.job('orders'))['--conf']).toContain(`glue_catalog.s3.sse.key=${KEY}`);
  });

  test('a given bucket is the warehouse, under its own key', () => {
    const { template, project } = deploy(orders(), (stack) => ({
      warehouseBucket: s3.Bucket.fromBucketAttributes(stack, 'B', {
        bucketName: 'lake',
        encryptionKey: kms.Key.fromKeyArn(stack, 'K', KEY),
      }),
    }));
    template.resourceCountIs('AWS::S3::Bucket', 0);
    const { role } = project.job('orders');
    expect(rightsOf(template, role)('s3:PutObject', object('lake/shop_bronze.db/orders/data/a'))).toBe(true);
    expect(JSON.stringify(policiesOf(template, role))).toContain(KEY);
  });

  test('a given role is untouched, admitted by our key and bucket, and told what it needs', () => {
    const role = `arn:aws:iam::${ENV.account}:role/Ingest`;
    const { template, stack } = deploy(orders(glueJob({ role_arn: role })));
    template.hasResourceProperties('AWS::Glue::Job', { Name: JOB, Role: role });
    expect(JSON.stringify(template.findResources('AWS::IAM::Policy'))).not.toContain('Ingest');
    const admitted = (document) => document.Statement.filter(({ Principal }) => Principal.AWS === role);
    expect(admitted(propertiesOf(template, 'AWS::KMS::Key')[0].KeyPolicy)[0].Action).toContain('kms:GenerateDataKey');
    const inBucket = propertiesOf(template, 'AWS::S3::BucketPolicy').flatMap((x) => admitted(x.PolicyDocument));
    expect(inBucket.flatMap(({ Resource }) => Resource)).toContain(
      object('shopwarehousebucket/shop_bronze.db/orders/*'),
    );
    const [file] = /\S+\.policy\.json/.exec(warnings(stack));
    expect(readFileSync(join(Stage.of(stack).outdir, file), 'utf8')).toContain(':s3:::landing/orders/*');
  });
});

test('the boundary, tags and removal policy reach every resource that takes them', () => {
  const boundary = `arn:aws:iam::${ENV.account}:policy/Boundary`;
  const { template } = deploy(orders({}, { project: { schedule: { cron: '0 6 * * *' } } }), (stack) => ({
    permissionsBoundary: iam.ManagedPolicy.fromManagedPolicyArn(stack, 'Boundary', boundary),
    tags: { team: 'data' },
    removalPolicy: RemovalPolicy.DESTROY,
  }));
  const Tags = Match.arrayWith([{ Key: 'team', Value: 'data' }]);
  template.allResourcesProperties('AWS::IAM::Role', { PermissionsBoundary: boundary, Tags });
  template.allResourcesProperties('AWS::Glue::Job', { Tags: { team: 'data' } });
  template.allResources('AWS::S3::Bucket', { DeletionPolicy: 'Delete', Properties: { Tags } });
});

test('no ARN assumes the commercial partition', () => {
  const { template } = deploy(
    orders({}, { project: { schedule: { cron: '0 6 * * *' } } }),
    {},
    { region: 'cn-north-1' },
  );
  expect(JSON.stringify(template.toJSON())).not.toContain('arn:aws:');
});

test("the database 'default' is never created", () => {
  const { template } = deploy(orders({ target: { table: 'orders' } }));
  expect(propertiesOf(template, 'AWS::Glue::Database').map(({ DatabaseInput }) => DatabaseInput.Name)).toEqual([
    'shop_ops',
  ]);
});

test('Glue 5.0 uses S3A as later versions do, unless Lake Formation needs EMRFS', () => {
  const usesS3a = (lakeFormation) => {
    const { template, project } = deploy(orders(glueJob({ glue_version: '5.0' })), { lakeFormation });
    return argumentsOf(template, project.job('orders'))['--conf'].includes('fs.s3.impl=org.apache.hadoop.fs.s3a');
  };
  expect([usesS3a(false), usesS3a(true)]).toEqual([true, false]);
});

test("only a job that names Spark's own catalog gets the Hive client and its rights", () => {
  const source = { type: 'sql', query: 'SELECT * FROM spark_catalog.crm.people' };
  const reads = [{ table: 'crm.people', location: 's3://crm/people' }];
  const { template, project } = deploy(
    writeProject({
      orders: contract('orders'),
      people: contract('people', { source, extensions: { aws: { reads } } }),
    }),
  );
  const hive = (step) => [
    '--enable-glue-datacatalog' in argumentsOf(template, project.job(step)),
    rightsOf(template, project.job(step).role)('glue:GetPartitions', arn('glue', 'table/crm/people')),
    rightsOf(template, project.job(step).role)('glue:CreateDatabase', arn('glue', 'database/default')),
  ];
  expect([hive('people'), hive('orders')]).toEqual([
    [true, true, true],
    [false, false, false],
  ]);
});

test('the security configuration always says how S3 is encrypted', () => {
  deploy(orders()).template.hasResourceProperties('AWS::Glue::SecurityConfiguration', {
    EncryptionConfiguration: { S3Encryptions: [{ S3EncryptionMode: 'DISABLED' }] },
  });
});

test("a job's role reaches its virtual environment, and can look at its connection's VPC", () => {
  const default_arguments = {
    '--python-virtual-env': 's3://tools/venv.tar.gz',
    '--python-virtual-env-storage-prefix': 's3://tools/built/',
  };
  const { template, project } = deploy(orders(glueJob({ default_arguments, connection_names: ['private'] })));
  const may = rightsOf(template, project.job('orders').role);
  expect([
    may('s3:GetObject', 'arn:aws:s3:::tools/venv.tar.gz'),
    may('s3:PutObject', 'arn:aws:s3:::tools/built/a.tar.gz'),
    may('s3:PutObject', 'arn:aws:s3:::tools/venv.tar.gz'),
  ]).toEqual([true, true, false]);
  expect(JSON.stringify(project.job('orders').requiredPolicy)).toContain('ec2:DescribeVpcs');
});

describe('Lake Formation mode', () => {
  test('sets up full table access on Glue 5.0', () => {
    const { template, project, stack } = deploy(orders(glueJob({ glue_version: '5.0' })), { lakeFormation: true });
    expect(argumentsOf(template, project.job('orders'))['--conf']).toContain('glue.lakeformation-enabled=true');
    expect(rightsOf(template, project.job('orders').role)('lakeformation:GetDataAccess', '*')).toBe(true);
    expect(warnings(stack)).toContain('AWS_LAKE_FORMATION_GRANTS_REQUIRED');
  });

  test('switches Glue 5.1 to EMRFS', () => {
    const { template, project } = deploy(orders(), { lakeFormation: true });
    expect(argumentsOf(template, project.job('orders'))['--conf']).toContain('fs.s3.impl=com.amazon.ws.emr.hadoop.fs');
  });

  test('needs a review on Glue 6.0', () => {
    const refusals = (props) =>
      deploy(orders(glueJob({ glue_version: '6.0' })), { lakeFormation: true, ...props }).project.refusals;
    expect(refusals({})).toEqual([expect.stringContaining('AWS_LAKE_FORMATION_VERSION_REVIEW')]);
    expect(refusals({ acknowledge: { AWS_LAKE_FORMATION_VERSION_REVIEW: 'Tried in staging.' } })).toEqual([]);
  });
});
