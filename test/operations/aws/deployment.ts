import { deploymentGate } from '../../../lib/operations/stabilization/deployment-gate';
import { plan } from '../../plan/support';
import { inTurn, ServiceError } from '../support/fake-aws';

const template = {
  Role: { 'Fn::GetAtt': ['Role', 'Arn'] },
  NumberOfWorkers: 2,
  Command: { ScriptLocation: { 'Fn::Join': ['', ['s3://', { Ref: 'Bucket' }, '/abc.py']] } },
  DefaultArguments: { '--job-language': 'python' },
};
const deployed = { ...template, Role: 'arn:role', Command: { ScriptLocation: 's3://assets/abc.py' } };
const jobs = [{ step: plan({}).steps[0], template, current: true }];

export function deploymentTests(aws) {
  const gate = (Job, object = {}) => {
    Object.assign(aws.handlers, { GetJob: inTurn(Job instanceof Error ? Job : { Job }), HeadObject: inTurn(object) });
    return deploymentGate(jobs, aws.session());
  };

  test('passes a job that is as synthesized', async () => {
    expect(await gate(deployed)).toMatchObject({ status: 'PASS', origin: 'emulator' });
  });

  test.each([
    [{ NumberOfWorkers: 20 }, 'NumberOfWorkers'],
    [{ Command: { ScriptLocation: 's3://assets/edited.py' } }, 'Command.ScriptLocation'],
    [{ DefaultArguments: { '--job-language': 'python', '--extra': 'x' } }, 'DefaultArguments.--extra'],
  ])('fails a job that was edited to %j', async (edit, difference) => {
    expect(await gate({ ...deployed, ...edit })).toMatchObject({
      status: 'FAIL',
      evidence: [{ differences: [difference] }],
    });
  });

  test('fails a job whose script is gone', async () => {
    expect((await gate(deployed, new ServiceError('NotFound'))).evidence[0].differences).toEqual([
      's3://assets/abc.py is missing',
    ]);
  });

  test('is not run before the first deploy', async () => {
    expect(await gate(new ServiceError('EntityNotFoundException'))).toMatchObject({ status: 'NOT_RUN' });
  });
}
