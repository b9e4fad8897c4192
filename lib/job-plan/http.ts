import type { FileFormatPlan } from './formats';

export interface BasicAuth {
  readonly type: 'basic';
  readonly username: string;
  readonly password: string;
}

export interface OAuth {
  readonly type: 'oauth';
  readonly tokenUrl: string;
  readonly form: Readonly<Record<string, string>>;
}

export type AuthPlan = BasicAuth | OAuth;

export interface PlainPagination {
  readonly type: 'none' | 'link_header';
}

export interface NumberedPagination {
  readonly type: 'page' | 'offset';
  readonly param: string;
  readonly start: number;
}

export interface CursorPagination {
  readonly type: 'cursor';
  readonly param: string;
  readonly cursorPath: readonly string[];
}

export type PaginationPlan = PlainPagination | NumberedPagination | CursorPagination;

/** One URL and how to request it. Any text may hold secret placeholders. */
export interface EndpointPlan {
  readonly url: string;
  readonly method: 'GET' | 'POST';
  readonly params: readonly (readonly [name: string, value: string])[];
  readonly headers: Readonly<Record<string, string>>;
  /** JSON text, so that its numbers keep their digits. */
  readonly json?: string;
  readonly body?: string;
  readonly auth?: AuthPlan;
  readonly allowHosts: readonly string[];
  readonly timeoutSeconds: number;
  readonly attempts: number;
  readonly backoffSeconds: number;
  /** The least time from one request to the next. */
  readonly intervalSeconds: number;
}

/** Where a request carries its watermark. */
export interface RestIncrementalPlan {
  readonly param?: string;
  readonly header?: string;
  readonly bodyField?: string;
  /** Sent when there is no progress. */
  readonly start?: string;
  /** The field of the records whose highest value the next run sends. Without it, `start` is sent every time. */
  readonly column?: string;
}

export interface RestPlan {
  readonly kind: 'rest';
  readonly endpoint: EndpointPlan;
  readonly pagination: PaginationPlan;
  readonly recordsPath: readonly string[];
  /** Either each page is one row of text in this column, or its records are parsed with `format`. */
  readonly rawColumn?: string;
  readonly format?: FileFormatPlan;
  readonly incremental?: RestIncrementalPlan;
  readonly maxPages: number;
  readonly maxPageBytes: number;
  readonly maxTotalBytes?: number;
  readonly maxRecords?: number;
}

export interface HttpFilePlan {
  readonly kind: 'http_file';
  readonly endpoint: EndpointPlan;
  readonly format: FileFormatPlan;
  readonly maxBytes?: number;
  readonly maxRecords?: number;
}
