import { leastPrivilege } from './deployed/least-privilege';
import { damagedEvidence, operatorCommands } from './deployed/operator-commands';
import { pipeline } from './deployed/pipeline';
import { plantedSecret } from './deployed/planted-secret';
import { repairs } from './deployed/repairs';
import { DeployedRig } from './deployed/rig';
import { shortcuts } from './deployed/shortcuts';

// One account serves all of these, in this order, because filling it takes minutes of Spark.
jest.setTimeout(20 * 60_000);

let rig: DeployedRig;

beforeAll(() => {
  rig = new DeployedRig();
  return rig.start();
});

afterAll(() => rig.stop());

pipeline(() => rig);
shortcuts(() => rig);
leastPrivilege(() => rig);
plantedSecret(() => rig);
operatorCommands(() => rig);
repairs(() => rig);
damagedEvidence(() => rig);
