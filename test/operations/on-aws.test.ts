import { agreementTests } from './aws/agreement';
import { annotationTests } from './aws/annotations';
import { athenaTests } from './aws/athena';
import { costTests } from './aws/cost';
import { deploymentTests } from './aws/deployment';
import { lakeFormationTests } from './aws/lake-formation';
import { runTests } from './aws/runs';
import { fakeAws } from './support/fake-aws';

// One file, because jest loads the SDK's clients anew for each.
const aws = fakeAws();

describe('Athena', () => athenaTests(aws));
describe('running on AWS', () => runTests(aws));
describe('the state machine and the command line agree on', () => agreementTests(aws));
describe('recording cost', () => costTests(aws));
describe('annotations', () => annotationTests(aws));
describe('Lake Formation', () => lakeFormationTests(aws));
describe('the deployment gate', () => deploymentTests(aws));
