import type { Duration } from 'aws-cdk-lib';
import type * as events from 'aws-cdk-lib/aws-events';

/** How the project's tables are kept up. */
export interface MaintenanceOptions {
  /**
   * Turn it off only when something else maintains the tables, such as Glue's table optimizers.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * When to see whether a table needs upkeep: a cron schedule, in UTC.
   *
   * @default - daily, between 03:00 and 04:00
   */
  readonly schedule?: events.Schedule;

  /**
   * How far back a target table can be read or rolled back. A table's own `history.expire.*` properties beat it.
   *
   * @default - seven days; less for a table with over 100 snapshots in that time, but at least one day
   */
  readonly snapshotRetention?: Duration;

  /**
   * The number of G.1X workers, on Glue's cheaper FLEX capacity.
   *
   * @default 2
   */
  readonly numberOfWorkers?: number;
}
