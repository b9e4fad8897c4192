import { LocalSpark } from '../local';
import { type CommandContext, type CommandResult, type LocalOptions, UsageError } from './command';

/** Runs one Spark SQL statement on the tables of local runs. */
export async function run(
  options: { sql: string; stateDir: string } & LocalOptions,
  context: CommandContext,
): Promise<CommandResult> {
  if (!options.local) throw new UsageError('query reads local tables, so it needs --local. On AWS, use Athena.');
  if (!options.sql.trim()) throw new UsageError("The query is empty. Try: query --local 'SHOW DATABASES'");
  const spark = await LocalSpark.start({ stateDir: options.stateDir, onProgress: context.log });
  try {
    const { columns, rows } = await spark.select(options.sql);
    return { json: rows, sections: [{ columns, rows }] };
  } finally {
    await spark.close();
  }
}
