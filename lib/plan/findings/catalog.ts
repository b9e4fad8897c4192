import { LOAD_FINDINGS } from '../../contract';
import { COLUMN_FINDINGS } from '../columns/findings';
import { JOB_FINDINGS } from '../job/findings';
import { ALERT_FINDINGS } from '../pipeline/alert-settings';
import type { FindingKind } from '../project-plan';
import { SOURCE_FINDINGS } from '../sources/findings';
import { NETWORK_FINDINGS } from '../sources/network-findings';
import { CONSTRUCT_FINDINGS } from './construct-findings';
import { PROJECT_FINDINGS } from './project-findings';

/** Every finding that loading, planning and synth can raise, by subject. */
export const FINDING_KINDS: Readonly<Record<string, readonly FindingKind[]>> = {
  'Files and fields': Object.values(LOAD_FINDINGS),
  'Project, environment and SQL': Object.values(PROJECT_FINDINGS),
  Sources: [...Object.values(SOURCE_FINDINGS), ...Object.values(NETWORK_FINDINGS)],
  'Preparation, quality and writes': Object.values(JOB_FINDINGS),
  Columns: Object.values(COLUMN_FINDINGS),
  Synth: [...Object.values(CONSTRUCT_FINDINGS), ...Object.values(ALERT_FINDINGS)],
};
