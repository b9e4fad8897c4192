import type { Contract, FilledValue, Problem, ProblemKind } from '../contract';
import type { JobPlan, StepCheck, TableName } from '../job-plan';

/*
 * A value known only at deploy time stands in any string of a plan as `{{ deploy:NAME }}`. The constructs replace it
 * with a CDK token in policies, and pass it to the job as an argument.
 */

/** The deploy-time name of the bucket that the project creates: `s3://bucket`, without a trailing slash. */
export const WAREHOUSE_VALUE = 'contractforge.warehouse';

export type PlanningStatus = 'SUPPORTED' | 'SUPPORTED_WITH_WARNINGS' | 'REVIEW_REQUIRED' | 'UNSUPPORTED';

export type FindingKind = ProblemKind;

export interface Finding extends Problem {
  /** The reason given for accepting a review finding. */
  readonly acknowledged?: string;
}

/** What a job reads, beyond its own target, state, evidence and assets. */
export interface AccessNeeds {
  /** `s3://bucket/prefix` up to the first glob character: the object of that name, or everything under it. */
  readonly readPaths: readonly string[];
  /** `location` is the table's folder, known when this project writes the table or the contract states it. */
  readonly readTables: readonly (TableName & { readonly location?: string })[];
  /** Secrets Manager names or ARNs. */
  readonly secrets: readonly string[];
  /** Anything else, such as `rds-db:connect`. ARNs may hold `${Partition}`, `${Region}` and `${Account}`. */
  readonly statements: readonly {
    readonly actions: readonly string[];
    readonly resources: readonly string[];
    /** Why a resource holds a wildcard. */
    readonly reason?: string;
  }[];
}

export type GlueVersion = '5.0' | '5.1' | '6.0';

export interface GlueSettings {
  readonly version: GlueVersion;
  readonly description?: string;
  readonly roleArn?: string;
  readonly workerType: string;
  readonly numberOfWorkers: number;
  readonly timeoutMinutes: number;
  readonly maxRetries: number;
  readonly flex: boolean;
  readonly autoScaling: boolean;
  readonly connectionNames: readonly string[];
  readonly sparkConf: Readonly<Record<string, string>>;
  readonly defaultArguments: Readonly<Record<string, string>>;
  readonly extraJars: readonly string[];
  readonly extraPyFiles: readonly string[];
  readonly pythonModules: readonly string[];
}

export interface AcceptancePlan {
  readonly description?: string;
  /** One read-only query in Athena's dialect, and the same query for local Spark. */
  readonly sql: string;
  readonly sparkSql: string;
  readonly reads: AccessNeeds['readTables'];
  readonly zeroWindow: number;
  readonly sleepSeconds: number;
  readonly maxAttempts: number;
  readonly violationLogPath?: string;
}

/** What it takes to deploy and run one contract. */
export interface StepJob {
  /** What the runner executes. Its layout changes between releases. */
  readonly plan: JobPlan;
  /** The Glue job's settings. */
  readonly glue: GlueSettings;
  /** What the job's role must be able to read. */
  readonly access: AccessNeeds;
  /** The names of the deploy-time values that `plan` holds. */
  readonly deployValues: readonly string[];
  /** The contract with its siblings and defaults, for governance, alerts and review copies. */
  readonly contract: Contract;
}

export interface StepPlan {
  /** The step's name in `execution_order`. */
  readonly name: string;
  /** Labels from the step's entry in `execution_order`. */
  readonly layer?: string;
  /** The step's description in `execution_order`. */
  readonly description?: string;
  /** The worst of the step's findings. */
  readonly status: PlanningStatus;
  /** What the planner has to say about the contract. */
  readonly findings: readonly Finding[];
  /** The files of the contract's bundle, the ingestion file first. */
  readonly files: readonly string[];
  /** What defaults and inference added to the contract. */
  readonly filled: readonly FilledValue[];
  /** The Glue job. Absent when the contract could not be read. */
  readonly jobName?: string;
  /** The `shared_job` that the step runs in. `jobName` is then that job's, and `job.glue` its settings but for the timeout. */
  readonly sharedJob?: string;
  /** What the check before the job looks at. */
  readonly check?: StepCheck;
  /** The table that the step writes. Absent when the contract could not be read. */
  readonly target?: TableName;
  /** Declared dependencies, and the steps whose tables this one reads. Sorted. */
  readonly dependsOn: readonly string[];
  /** Whether the step is meant to fail, as in a test of failure paths. */
  readonly expectedResult: 'succeeded' | 'failed';
  /** The explicit group that holds this step's resources, in a project too large for one stack. */
  readonly group?: string;
  /** The probe that follows the load, if the step has an acceptance contract. */
  readonly acceptance?: AcceptancePlan;
  /** Absent when the step is UNSUPPORTED. */
  readonly job?: StepJob;
}

export interface DatabasePlan {
  readonly name: string;
  /** `<warehouse>/<name>.db`, without a trailing slash. */
  readonly location: string;
  readonly holdsEvidence: boolean;
}

export interface OrchestrationPlan {
  readonly stateMachineName: string;
  readonly roleArn?: string;
  readonly maxConcurrentRuns: number;
  /** Whether a start beyond `maxConcurrentRuns` waits its turn. If not, it is skipped. */
  readonly queue: boolean;
}

export interface SchedulePlan {
  readonly name: string;
  readonly groupName?: string;
  /** As EventBridge Scheduler takes it: `cron(…)`, `rate(…)` or `at(…)`. */
  readonly expression: string;
  readonly timezone: string;
  readonly enabled: boolean;
  readonly flexibleWindowMinutes?: number;
  readonly roleArn?: string;
  readonly tags: Readonly<Record<string, string>>;
}

/** A project, planned for one environment. */
export interface ProjectPlan {
  /** With the environment's `name_prefix`, if it has one. */
  readonly name: string;
  /** The path of the project file. */
  readonly projectFile: string;
  /** The key under `environments` that was planned. */
  readonly environmentKey: string;
  /** The label in the environment's file. */
  readonly environmentName: string;
  /** The path of the environment's file, if it has one. */
  readonly environmentFile?: string;
  /** The region that the environment names. */
  readonly region?: string;
  /** Where assets go, and which review copies go with them. */
  readonly artifacts: {
    readonly uri?: string;
    readonly includeContractBundle: boolean;
    readonly includeNormalizedContract: boolean;
    readonly includeManifest: boolean;
  };
  /** The worst of the project's own status and its steps'. Acknowledged review findings count as warnings. */
  readonly status: PlanningStatus;
  /** Findings that belong to no one step. */
  readonly findings: readonly Finding[];
  /** Every step after its dependencies, and otherwise by name. */
  readonly steps: readonly StepPlan[];
  /** The target and evidence databases. */
  readonly databases: readonly DatabasePlan[];
  /** The state machine's settings. */
  readonly orchestration: OrchestrationPlan;
  /** Absent when the project has no `schedule`. */
  readonly schedule?: SchedulePlan;
  /** `s3://` or `https://` prefix to the absolute path that local runs read instead. */
  readonly localMap: Readonly<Record<string, string>>;
  /** What the project says that it relies on and does not create. */
  readonly externalResources: readonly Readonly<Record<string, unknown>>[];
}
