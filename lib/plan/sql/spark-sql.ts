/** A name as one Spark SQL identifier, whatever it holds. */
export function identifier(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** Text as a Spark SQL string literal. */
export function literal(text: string): string {
  return `'${text.replace(/[\\']/g, '\\$&')}'`;
}

/** A user's expression as one operand. The line break ends a trailing `--` comment. */
export function operand(sql: string): string {
  return sql.includes('--') ? `(${sql}\n)` : `(${sql})`;
}
