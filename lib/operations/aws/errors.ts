/** An AWS call failed. The message is one sentence with the fix. */
export class AwsError extends Error {
  constructor(
    message: string,
    /** The SDK's name for the error, such as `EntityNotFoundException`. */
    public readonly code: string,
    /** Whether the same call may succeed later. */
    public readonly passing: boolean,
    cause: Error,
  ) {
    super(message, { cause });
  }
}

interface Advice {
  /** Matched against the error's name, code and message. */
  readonly when: RegExp;
  readonly fix: string;
  readonly passing?: boolean;
}

const ADVICE: readonly Advice[] = [
  {
    when: /^(Credentials|Token)ProviderError/,
    fix: 'sign in with `aws sso login` or `aws configure`, choose a profile with --profile, or work locally with --local',
  },
  { when: /Region is missing/, fix: 'pass --region, or set AWS_REGION' },
  {
    when: /^(ExpiredToken|UnrecognizedClient|InvalidClientTokenId|InvalidSignature|InvalidAccessKeyId)/,
    fix: 'your credentials are wrong or have expired, so sign in again',
  },
  { when: /^(AccessDenied|Forbidden)/, fix: 'allow that action to your role, or choose another with --profile' },
  {
    when: /^(Throttl|TooManyRequests|SlowDown|RequestLimitExceeded)/,
    fix: 'AWS is throttling this account, so try again in a minute',
    passing: true,
  },
  { when: /^ConcurrentRunsExceeded/, fix: 'wait for the current run, or raise --max-wait-seconds', passing: true },
  { when: /output location/i, fix: 'pass --athena-output-location s3://BUCKET/PREFIX/' },
  {
    when: /^(EntityNotFound|StateMachineDoesNotExist)|WorkGroup.* not found/i,
    fix: 'deploy the project with `npx cdk deploy`, and check the name, --region and --environment-key',
  },
  {
    when: /^TimeoutError|\b(ENOTFOUND|EAI_AGAIN|ECONN[A-Z]+|E[A-Z]+UNREACH|ETIMEDOUT)\b/,
    fix: 'check your network, --region and AWS_ENDPOINT_URL',
    passing: true,
  },
  { when: /^(InternalServ|ServiceUnavailable|OperationTimeout)/, fix: 'try again in a minute', passing: true },
];

export function explainAwsError(error: Error, client: string, command: string): AwsError {
  const { code = '' } = error as NodeJS.ErrnoException;
  const advice = ADVICE.find(({ when }) => when.test(`${error.name} ${code} ${error.message}`));
  const call = `${client.replace(/Client$/, '')} ${command.replace(/Command$/, '')}`;
  const cause = (error.message || code).replace(/\s+/g, ' ').replace(/[. ]$/, '');
  const name = error.name === 'Error' ? '' : ` with ${error.name}`;
  const message = `${call} failed${name} (${cause})${advice ? `; ${advice.fix}` : ''}.`;
  return new AwsError(message, error.name, advice?.passing ?? false, error);
}

export function isAwsError(error: unknown, ...codes: string[]): error is AwsError {
  return error instanceof AwsError && codes.includes(error.code);
}

/** The call's result, or undefined if what it asked for doesn't exist. */
export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (
      isAwsError(error, 'EntityNotFoundException', 'NotFound', 'NoSuchKey', 'NoSuchBucket', 'StateMachineDoesNotExist')
    )
      return undefined;
    throw error;
  }
}
