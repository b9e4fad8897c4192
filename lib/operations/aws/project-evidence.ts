import { athenaWorkgroupName } from '../../plan/names/workgroup-name';
import type { ProjectPlan } from '../../plan/project-plan';
import { EvidenceStore } from '../evidence/evidence-store';
import { evidenceDatabases } from '../steps';
import { AthenaEngine, type AthenaSettings } from './athena-engine';
import type { AwsSession } from './session';

/** A deployed project's evidence, through its own Athena workgroup. Without a plan, name the `database`. */
export function projectEvidence(
  plan: ProjectPlan | undefined,
  session: AwsSession,
  { database, workgroup, outputLocation }: AthenaSettings & { readonly database?: string } = {},
): EvidenceStore {
  const engine = new AthenaEngine(session, {
    workgroup: workgroup ?? (plan && athenaWorkgroupName(plan)),
    outputLocation,
  });
  return new EvidenceStore(engine, evidenceDatabases(plan, database));
}
