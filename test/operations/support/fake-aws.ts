import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AwsSession } from '../../../lib/operations/aws/session';

export const ACCOUNT = '123456789012';

/** Thrown by a handler to answer with a service's error. */
export class ServiceError extends Error {
  constructor(
    public readonly type: string,
    message = type,
  ) {
    super(message);
  }
}

/** Answers each call with the next of these, and then with the last. An error is thrown, and a function called. */
export function inTurn(...answers) {
  return (request) => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    if (answer instanceof Error) throw answer;
    return typeof answer === 'function' ? answer(request) : answer;
  };
}

function athenaCall({ url }, text) {
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const [, root, QueryExecutionId, action] = pathname.split('/');
  if (root !== 'query-executions') return undefined;
  if (!QueryExecutionId) return { operation: 'StartQueryExecution', input: JSON.parse(text) };
  const operation = { results: 'GetQueryResults', stop: 'StopQueryExecution' }[action] ?? 'GetQueryExecution';
  const query = [...searchParams].map(([name, value]) => [name, name === 'MaxResults' ? Number(value) : value]);
  return { operation, input: { QueryExecutionId, ...Object.fromEntries(query) } };
}

function otherCall({ method, headers, url }, text) {
  const operation = method === 'HEAD' ? 'HeadObject' : (headers['x-amz-target'] ?? url).split(/[./]/).at(-1);
  return { operation, input: text ? JSON.parse(text) : { path: url } };
}

/** A loopback server that the real SDK clients call. Each test fills `handlers`, by operation name. */
export function fakeAws() {
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    if (text.startsWith('Action=GetCallerIdentity')) {
      const identity = `<Account>${ACCOUNT}</Account><Arn>arn:aws:iam::${ACCOUNT}:root</Arn>`;
      const result = `<GetCallerIdentityResult>${identity}</GetCallerIdentityResult>`;
      return response.end(`<GetCallerIdentityResponse>${result}</GetCallerIdentityResponse>`);
    }
    const { operation, input } = athenaCall(request, text) ?? otherCall(request, text);
    aws.calls.push({ operation, input });
    try {
      if (!aws.handlers[operation]) throw new ServiceError('UnknownOperationException', operation);
      return response.end(JSON.stringify((await aws.handlers[operation](input)) ?? {}));
    } catch ({ type = 'TestFault', message }) {
      response.writeHead(type === 'NotFound' ? 404 : 400, { 'x-amzn-errortype': type });
      return response.end(JSON.stringify({ __type: type, message, Message: message }));
    }
  });
  const sessions: AwsSession[] = [];

  const aws = {
    handlers: {},
    calls: [],
    inputs: (operation) => aws.calls.filter((call) => call.operation === operation).map((call) => call.input),
    endpoint: () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    session({ clientConfig, ...settings } = {}) {
      const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
      const session = new AwsSession({
        region: 'eu-west-1',
        pollSeconds: 0.001,
        ...settings,
        clientConfig: { endpoint: aws.endpoint(), credentials, ...clientConfig },
      });
      sessions.push(session);
      return session;
    },
  };

  beforeAll(() => {
    return new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  });
  beforeEach(() => {
    aws.handlers = {};
    aws.calls = [];
  });
  afterAll(() => {
    for (const session of sessions) session.close();
    server.closeAllConnections();
    server.close();
  });
  return aws;
}
