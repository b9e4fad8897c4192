import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import type { Statement } from '../../plan/policy';
import type { ProjectContext } from '../project-context';
import { bindStatements, explainWildcards } from './bind-statements';
import { INLINE_LIMIT, MANAGED_LIMIT, MANAGED_PER_ROLE, policySize, splitPolicy } from './policy-size';
import type { SharedPolicy } from './shared-policy';

export interface ScopedRoleProps {
  readonly context: Pick<ProjectContext, 'fill' | 'report' | 'givenRoles'>;
  /** The service that assumes the role, such as `glue.amazonaws.com`. */
  readonly service: string;
  /** An existing role, to use untouched. */
  readonly roleArn?: string;
  readonly statements: readonly Statement[];
  readonly shared?: SharedPolicy;
  /**
   * What the role is for, in findings.
   *
   * @default - the construct's path
   */
  readonly purpose?: string;
}

/** Room in the inline quota for a few `grant*` calls of the user's own. */
const LEFT_FOR_GRANTS = 1_000;

/** A role with exactly these statements, or a given role and a record of the policy that it needs. */
export class ScopedRole extends Construct {
  public readonly role: iam.IRole;
  /** The same role, deaf to the broad grants that the CDK's constructs make. */
  public readonly fixedRole: iam.IRole;
  private readonly needs: readonly Statement[];

  constructor(scope: Construct, id: string, props: ScopedRoleProps) {
    super(scope, id);
    const { context, roleArn, shared } = props;
    const purpose = props.purpose ?? this.node.path;
    this.needs = [...props.statements, ...(shared?.statements ?? [])];

    if (roleArn !== undefined) {
      this.role = this.fixedRole = iam.Role.fromRoleArn(this, 'Default', context.fill(roleArn), { mutable: false });
      context.givenRoles.add(roleArn, props.service, this.needs);
      return;
    }

    const [inline = [], ...overflow] = splitPolicy(
      shared?.notCovered(props.statements) ?? props.statements,
      INLINE_LIMIT - LEFT_FOR_GRANTS - (shared?.size ?? 0),
    );
    const tooLarge = overflow.length > MANAGED_PER_ROLE || overflow.some((part) => policySize(part) > MANAGED_LIMIT);
    if (tooLarge || (shared?.size ?? 0) > INLINE_LIMIT) {
      context.report(
        CONSTRUCT_FINDINGS.limit,
        `The role of ${purpose} needs a policy of about ${policySize(this.needs)} characters, more than IAM lets a role hold.`,
        'Let it reach fewer tables and folders, shorten their names, or give it a role_arn of your own.',
      );
    }
    const role = new iam.Role(this, 'Default', {
      assumedBy: new iam.ServicePrincipal(props.service),
      inlinePolicies: { Access: this.document(inline) },
    });
    for (const [index, part] of overflow.entries()) {
      role.addManagedPolicy(new iam.ManagedPolicy(this, `Access${index + 2}`, { document: this.document(part) }));
    }
    shared?.attachToRole(role);
    explainWildcards(this, props.statements);
    this.role = role;
    this.fixedRole = role.withoutPolicyUpdates();
  }

  /** Everything that the role needs, as one document. */
  public get requiredPolicy(): iam.PolicyDocument {
    return this.document(this.needs);
  }

  private document(statements: readonly Statement[]): iam.PolicyDocument {
    return new iam.PolicyDocument({ statements: bindStatements(this, statements) });
  }
}
