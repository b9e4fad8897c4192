/** The job argument that holds the S3 URI of the JobPlan. The object is named by the SHA-256 of its bytes. */
export const PLAN_ARGUMENT = '--CONTRACTFORGE_PLAN';

/** Followed by a number, the job arguments that each hold one deploy-time value, as `name=value`. */
export const VALUE_ARGUMENT = '--CONTRACTFORGE_VALUE_';

/** Data as the value of an argument. Glue's parsing of arguments doesn't keep plain JSON intact. */
export function encodeArgument(data: unknown): string {
  return Buffer.from(JSON.stringify(data)).toString('base64');
}

export function decodeArgument<T>(text: string): T {
  return JSON.parse(Buffer.from(text, 'base64').toString());
}
