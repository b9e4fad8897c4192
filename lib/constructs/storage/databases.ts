import { type RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as glue from 'aws-cdk-lib/aws-glue';
import { Construct } from 'constructs';
import { suggestName } from '../../contract/nearest';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { DEFAULT_DATABASE } from '../../plan/names/names';
import { plainName } from '../plain-name';
import type { ProjectContext } from '../project-context';
import type { GlueDatabase } from '../project-props';

export interface DatabasesProps {
  readonly context: Pick<ProjectContext, 'plan' | 'fill' | 'report'>;
  readonly existing: readonly (GlueDatabase | string)[];
  readonly removalPolicy: RemovalPolicy;
}

const createdIn = new WeakMap<Stack, Set<string>>();

/** The target and evidence databases. Their tables are the runner's: CloudFormation would strip Iceberg's pointer. */
export class Databases extends Construct {
  public readonly byName = new Map<string, GlueDatabase>();

  constructor(scope: Construct, id: string, { context, existing, removalPolicy }: DatabasesProps) {
    super(scope, id);
    const stack = Stack.of(this);
    const created = createdIn.get(stack) ?? new Set();
    createdIn.set(stack, created);
    const given = new Map(existing.map((db) => [typeof db === 'string' ? db : plainName(db, db.databaseName), db]));

    for (const { name, location } of context.plan.databases) {
      // Most accounts have this one already, and creating it again would fail the deployment.
      const database = given.get(name) ?? (name === DEFAULT_DATABASE ? name : undefined);
      given.delete(name);
      if (typeof database === 'string') {
        const arn = stack.formatArn({ service: 'glue', resource: 'database', resourceName: name });
        this.byName.set(name, glue.Database.fromDatabaseArn(this, name, arn));
      } else if (database) {
        this.byName.set(name, database);
      } else {
        if (created.has(name)) {
          context.report(
            CONSTRUCT_FINDINGS.databaseTwice,
            `Another project in this stack already creates the database ${name}.`,
            `Pass existingDatabases: ['${name}'] to this one.`,
          );
        }
        created.add(name);
        const locationUri = `${context.fill(location)}/`;
        this.byName.set(name, new glue.Database(this, name, { databaseName: name, locationUri, removalPolicy }));
      }
    }
    for (const name of given.keys()) {
      context.report(
        CONSTRUCT_FINDINGS.unusedProp,
        `existingDatabases holds ${name ?? 'a database with no fixed name'}, which no contract writes to.`,
        suggestName(name ?? '', [...this.byName.keys()]),
      );
    }
  }
}
