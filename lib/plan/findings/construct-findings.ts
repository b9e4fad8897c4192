import type { FindingKind } from '../project-plan';

/** What only the stack can tell. They are listed here so that the reference page needs no CDK. */
export const CONSTRUCT_FINDINGS = {
  limit: {
    code: 'AWS_LIMIT_EXCEEDED',
    severity: 'blocker',
    summary: 'A name, a policy, the arguments of a job or the stack is larger than AWS allows.',
  },
  invalidProp: {
    code: 'CDK_PROP_INVALID',
    severity: 'blocker',
    summary: 'A prop of the construct names a step that the project lacks, or holds a value that cannot be used.',
  },
  unusedProp: {
    code: 'CDK_PROP_UNUSED',
    severity: 'warning',
    summary: 'A prop of the construct names a bucket or database that no contract uses.',
  },
  opaqueLocation: {
    code: 'CDK_LOCATION_UNKNOWN',
    severity: 'blocker',
    summary: 'A whole S3 address is known only at deploy time, so no policy can be held to its folder.',
  },
  databaseTwice: {
    code: 'CDK_DATABASE_CREATED_TWICE',
    severity: 'blocker',
    summary: 'Two projects in one stack would create the same database.',
  },
  rolePolicy: {
    code: 'AWS_ROLE_POLICY_REQUIRED',
    severity: 'warning',
    summary: 'A given role is used untouched, and must already hold the policy that synthesis writes out.',
  },
  bucketWide: {
    code: 'AWS_BUCKET_POLICY_WIDENED',
    severity: 'warning',
    summary: "A given role's folders don't fit the warehouse's bucket policy, which admits it to the whole bucket.",
  },
  artifactsElsewhere: {
    code: 'AWS_ARTIFACTS_URI_IGNORED',
    severity: 'warning',
    summary: "The stack's own synthesizer publishes the assets, and not to `artifacts.uri`.",
  },
  regionDiffers: {
    code: 'AWS_REGION_DIFFERS',
    severity: 'warning',
    summary: 'The stack is not bound to the region that the environment names.',
  },
  lakeFormationGrants: {
    code: 'AWS_LAKE_FORMATION_GRANTS_REQUIRED',
    severity: 'warning',
    summary: 'In Lake Formation mode, a data lake administrator grants each role its tables.',
  },
  lakeFormationVersion: {
    code: 'AWS_LAKE_FORMATION_VERSION_REVIEW',
    severity: 'review',
    summary: "AWS documents Lake Formation's full table access for EMRFS, which Glue 6.0 doesn't have.",
  },
} as const satisfies Record<string, FindingKind>;
