import type { FileFormatPlan, SourcePlan, SparkColumn } from '../../job-plan';
import { parseColumns } from '../../plan/job/spark-types';
import { columnsIn } from './literal-rows';
import type { TestStep } from './test-step';

export interface SourceColumns {
  readonly columns: readonly SparkColumn[];
  /** False if the source may have others. */
  readonly isWhole: boolean;
}

const KAFKA_COLUMNS = columnsIn({
  key: 'binary',
  value: 'binary',
  topic: 'string',
  partition: 'int',
  offset: 'bigint',
  timestamp: 'timestamp',
  timestampType: 'int',
});
const KAFKA_HEADERS = { name: 'headers', type: 'array<struct<key: string, value: binary>>' };

export function formatOf(source: SourcePlan): FileFormatPlan | undefined {
  return source.kind === 'files' || source.kind === 'http_file' || source.kind === 'rest' ? source.format : undefined;
}

/** The columns that the contract, or the kind of source, settles before anything is read. */
export function declaredColumns({ job: { plan, contract } }: TestStep): SourceColumns | undefined {
  const { source } = plan;
  if (source.kind === 'kafka') {
    const hasHeaders = Object.entries(source.options).some((option) => /^includeHeaders,true$/i.test(String(option)));
    return { columns: hasHeaders ? [...KAFKA_COLUMNS, KAFKA_HEADERS] : KAFKA_COLUMNS, isWhole: true };
  }
  if (source.kind === 'rest' && source.rawColumn !== undefined) {
    return { columns: columnsIn({ [source.rawColumn]: 'string', response_page_number: 'bigint' }), isWhole: true };
  }
  const ddl = contract.source.read?.schema ?? contract.source.options?.schema;
  const columns = source.kind === 'jdbc' ? typeof ddl === 'string' && parseColumns(ddl) : formatOf(source)?.columns;
  return columns ? { columns, isWhole: source.kind !== 'jdbc' } : undefined;
}
