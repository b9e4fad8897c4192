import type { ColumnTypesPlan } from './database-types';

/** What an RDS token is signed for. */
export interface RdsLogin {
  readonly host: string;
  readonly port: number;
  readonly region: string;
  readonly username: string;
}

/** A fixed bound: every run reads only the rows strictly beyond it. */
export interface BoundPlan {
  readonly column: string;
  readonly descending: boolean;
  readonly value: string;
}

export interface JdbcPlan {
  readonly kind: 'jdbc';
  /** What errors call the source. */
  readonly address: string;
  /** The options of Spark's reader. Any may hold secret placeholders. */
  readonly options: Readonly<Record<string, string>>;
  readonly rdsIam?: RdsLogin;
  readonly types: ColumnTypesPlan;
  /** Columns that keep the driver's type, because the database compares them. */
  readonly readAsIs: readonly string[];
  readonly bound?: BoundPlan;
}
