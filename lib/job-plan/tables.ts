/** The Spark catalog that holds every table. */
export const CATALOG = 'glue_catalog';

/** A table in the Glue Data Catalog. */
export interface TableName {
  readonly database: string;
  readonly table: string;
}

export interface LocatedTable extends TableName {
  readonly location: string;
}

export interface LayoutPlan {
  /** Transforms as Iceberg spells them, such as `bucket[16]`. Undefined leaves a table's partitioning alone. */
  readonly partitionBy?: readonly { readonly column: string; readonly transform: string }[];
  readonly sortOrder?: readonly {
    readonly column: string;
    readonly direction: 'asc' | 'desc';
    readonly nulls: 'first' | 'last';
  }[];
  readonly properties: Readonly<Record<string, string>>;
}

export interface TargetPlan extends LocatedTable, LayoutPlan {
  readonly comments: Readonly<Record<string, string>>;
}
