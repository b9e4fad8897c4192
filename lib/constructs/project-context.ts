import type * as kms from 'aws-cdk-lib/aws-kms';
import type { IDependable } from 'constructs';
import type { Statement } from '../plan/policy';
import type { BaseContext } from './base-context';
import type { GivenRoles } from './iam/given-roles';
import type { JobRuntime } from './jobs/job-runtime';
import type { QueryWorkgroup } from './storage/query-workgroup';

/** What the parts of one project share. */
export interface ProjectContext extends BaseContext {
  readonly encryptionKey: kms.IKey;
  /** The folder that holds the databases, without a trailing slash. */
  readonly warehouseLocation: string;
  /** The use of the keys that encrypt the warehouse. */
  readonly dataKeyStatements: readonly Statement[];
  readonly workgroup: QueryWorkgroup;
  readonly runtime: JobRuntime;
  readonly givenRoles: GivenRoles;
  /** Complete once every contract's job exists and its role has its rights. */
  readonly jobsReady: IDependable;
}
