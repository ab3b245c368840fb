import type { DatabaseFormat, Query } from '../../hosts/transcript-format.js';
import { GuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { loadSqlite, type Sqlite } from '../../workspace/sqlite.js';

/** Runs `read` on one snapshot of another program's database, which is never written to. */
export function withDatabase<T>(file: string, read: (query: Query) => T): T {
  const sqlite = builtInSqlite() ?? loadSqlite(`Reading ${file}`);
  try {
    const database = new sqlite.DatabaseSync(file, { readOnly: true });
    // A statement that is collected while its rows are being read ends the read.
    const statements = new Map<string, ReturnType<typeof database.prepare>>();
    try {
      database.exec('PRAGMA busy_timeout = 2000; BEGIN');
      return read((sql, ...values) => {
        const statement = statements.get(sql) ?? database.prepare(sql);
        statements.set(sql, statement);
        return statement.iterate(...values) as Iterable<JsonObject>;
      });
    } finally {
      database.close();
    }
  } catch (error) {
    if ((error as { code?: unknown }).code !== 'ERR_SQLITE_ERROR') throw error;
    throw new GuardError('damaged', `${file} cannot be read: ${(error as Error).message}`, { cause: error });
  }
}

/** Node 22 has its own. Loading it makes Node print that it is experimental, and the library never prints. */
function builtInSqlite(): Sqlite | undefined {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule('node:sqlite') as Sqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function tablesOf(query: Query): unknown[] {
  return [...query("SELECT name FROM sqlite_master WHERE type = 'table'")].map(({ name }) => name);
}

export function formatOf(tables: unknown[], formats: readonly DatabaseFormat[]): DatabaseFormat | undefined {
  return formats.find((format) => format.tables.every((table) => tables.includes(table)));
}
