import type { Query } from '../../hosts/transcript-format.js';
import { GuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { newerNodeError } from '../../lib/newer-node.js';

/** The part of `node:sqlite` that is used. Node 20 has neither the module nor its types. */
interface Sqlite {
  DatabaseSync: new (
    file: string,
    options: { readOnly: boolean },
  ) => {
    exec(sql: string): void;
    prepare(sql: string): { iterate(...values: unknown[]): Iterable<JsonObject> };
    close(): void;
  };
}

/** Runs `read` on one snapshot of another program's database, which is never written to. */
export function withDatabase<T>(file: string, read: (query: Query) => T): T {
  const sqlite = loadSqlite();
  if (!sqlite) throw newerNodeError(`${file} is an SQLite database`);
  try {
    const database = new sqlite.DatabaseSync(file, { readOnly: true });
    // A statement that is collected while its rows are being read ends the read.
    const statements = new Map<string, ReturnType<typeof database.prepare>>();
    try {
      database.exec('PRAGMA busy_timeout = 2000; BEGIN');
      return read((sql, ...values) => {
        const statement = statements.get(sql) ?? database.prepare(sql);
        statements.set(sql, statement);
        return statement.iterate(...values);
      });
    } finally {
      database.close();
    }
  } catch (error) {
    if ((error as { code?: unknown }).code !== 'ERR_SQLITE_ERROR') throw error;
    throw new GuardError('damaged', `${file} cannot be read: ${(error as Error).message}`, { cause: error });
  }
}

/** Loading it makes Node print that it is experimental, and the library never prints. */
function loadSqlite(): Sqlite | undefined {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule('node:sqlite') as Sqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}
