/** At most one of these. With none, the topic is the hub that the connection string names. */
export interface Selection {
  readonly topics?: readonly string[];
  readonly assign?: Readonly<Record<string, readonly number[]>>;
  readonly pattern?: string;
}

export interface OffsetPosition {
  readonly offset: number;
}

export interface TimePosition {
  readonly time: number;
}

export type Position = 'earliest' | 'latest' | OffsetPosition | TimePosition;

/** Where a read starts, or before what it ends. */
export interface Bound {
  readonly others: Position;
  /** By topic and partition number. */
  readonly partitions?: Readonly<Record<string, Readonly<Record<string, Position>>>>;
}

/** What differs between Kafka and Event Hubs. */
export interface Subscription {
  /** The options of Spark's connector, less those that choose partitions and offsets. */
  readonly options: Readonly<Record<string, string>>;
  readonly connectionString?: string;
  readonly selection: Selection;
  readonly start: Bound;
  readonly end: Bound;
}

export interface KafkaPlan extends Subscription {
  readonly kind: 'kafka';
  /** Whether a run resumes where the last one stopped, in micro-batches of at most `maxOffsets`. */
  readonly availableNow: boolean;
  readonly maxOffsets?: number;
  readonly failOnDataLoss: boolean;
  /** Where a Structured Streaming job may have left offsets to take over. */
  readonly sparkCheckpoint?: string;
  /** Whether loading a record again leaves the table as it was. */
  readonly replaySafe: boolean;
}
