/** The job argument that holds the S3 URI of the JobPlan. The object is named by the SHA-256 of its bytes. */
export const PLAN_ARGUMENT = '--CONTRACTFORGE_PLAN';

/** Followed by a number, the job arguments that each hold one deploy-time value, as `name=value`. */
export const VALUE_ARGUMENT = '--CONTRACTFORGE_VALUE_';
