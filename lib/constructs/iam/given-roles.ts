import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attachCustomSynthesis, Names, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { byKey } from '../../contract';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { bucketArn, MANAGE_OBJECTS, mergeStatements, type Statement } from '../../plan/policy';
import type { BaseContext } from '../base-context';
import { bindStatements } from './bind-statements';
import { policySize } from './policy-size';

/** S3 allows 20 KB. The rest is for the principals and the bucket's other statements. */
const BUCKET_POLICY_BUDGET = 16_000;

interface Needs {
  readonly services: Set<string>;
  readonly statements: Statement[];
}

/** The roles that the YAML names. They are never changed: each gets a policy file, and our key and bucket admit it. */
export class GivenRoles extends Construct {
  private readonly roles = new Map<string, Needs>();

  constructor(
    scope: Construct,
    id: string,
    private readonly context: Pick<BaseContext, 'fill' | 'report'>,
  ) {
    super(scope, id);
  }

  public add(roleArn: string, service: string, statements: readonly Statement[]): void {
    const needs: Needs = this.roles.get(roleArn) ?? { services: new Set(), statements: [] };
    needs.services.add(service);
    needs.statements.push(...statements);
    this.roles.set(roleArn, needs);
  }

  /** Called once, after the last `add`. */
  public admit(key: kms.IKey, bucket?: s3.IBucket): void {
    const roles = [...this.roles].sort(byKey);
    for (const [index, [arn, needs]] of roles.entries()) {
      const principal = new iam.ArnPrincipal(this.context.fill(arn));
      const allow = (statements: readonly Statement[]): iam.PolicyStatement[] =>
        bindStatements(this, statements).map((statement) => statement.copy({ principals: [principal] }));
      const onKey = needs.statements.filter(({ resources }) => resources.includes(key.keyArn));
      for (const statement of allow(onKey.map((use) => ({ ...use, resources: ['*'] })))) {
        key.addToResourcePolicy(statement);
      }
      if (bucket) {
        const inBucket = this.inBucket(arn, needs, bucket, BUCKET_POLICY_BUDGET / roles.length);
        for (const statement of allow(inBucket)) bucket.addToResourcePolicy(statement);
      }
      this.writePolicy(index + 1, arn, needs);
    }
  }

  private inBucket(roleArn: string, needs: Needs, bucket: s3.IBucket, budget: number): Statement[] {
    const root = bucketArn(bucket.bucketName);
    const exact = mergeStatements(
      needs.statements.map((use) => ({ ...use, resources: use.resources.filter((arn) => arn.startsWith(root)) })),
    );
    if (policySize(exact) <= budget) return exact;
    this.context.report(
      CONSTRUCT_FINDINGS.bucketWide,
      `${roleArn} uses more folders than a bucket policy can list, so it is admitted to the whole warehouse.`,
      'Remove role_arn, so that each job gets a role of its own.',
    );
    return [
      { actions: MANAGE_OBJECTS, resources: [`${root}/*`] },
      { actions: ['s3:ListBucket', 's3:GetBucketLocation'], resources: [root] },
    ];
  }

  private writePolicy(number: number, roleArn: string, { services, statements }: Needs): void {
    const file = `${Names.uniqueResourceName(this, { maxLength: 100 })}.${number}.policy.json`;
    this.context.report(
      CONSTRUCT_FINDINGS.rolePolicy,
      `${roleArn} gets no rights from this stack.`,
      `Let it trust ${[...services].sort().join(' and ')}, and give it the policy in ${file} in the cloud assembly; or remove role_arn.`,
    );
    attachCustomSynthesis(new Construct(this, `Policy${number}`), {
      onSynthesize: ({ outdir }) => {
        const document = new iam.PolicyDocument({ statements: bindStatements(this, statements) });
        writeFileSync(join(outdir, file), `${JSON.stringify(Stack.of(this).resolve(document), null, 2)}\n`);
      },
    });
  }
}
