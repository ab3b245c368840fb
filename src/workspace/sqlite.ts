import { createRequire } from 'node:module';
import { GuardError, messageOf } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';

export type SqlValue = string | number | null;

export interface Statement {
  run(...values: SqlValue[]): unknown;
  get(...values: SqlValue[]): unknown;
  all(...values: SqlValue[]): unknown[];
  iterate(...values: unknown[]): Iterable<unknown>;
}

export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

/** The part of the `node:sqlite` API that is used. The package is optional, so its own types may be absent. */
export interface Sqlite {
  DatabaseSync: new (file: string, options: { readOnly: boolean }) => Database;
}

/** Loads the native binary, on first use only. `purpose` names what cannot be done without it. */
export function loadSqlite(purpose: string): Sqlite {
  try {
    return createRequire(import.meta.url)('@photostructure/sqlite') as Sqlite;
  } catch (error) {
    const machine = `${process.platform}-${process.arch}, Node ${process.versions.node}`;
    const reason = oneLine(messageOf(error).trim().split('\n')[0] ?? '', 400);
    const message = `${purpose} needs SQLite, which cannot load here (${machine}): ${reason}`;
    const hints = [
      'Install session-guard again with its optional dependencies. Where no binary fits, npm needs a C++ compiler to build one.',
      'The rest of session-guard works without it. To find literal text: session-guard history search <text>',
    ];
    throw new GuardError('unsupported', message, { hints, cause: error });
  }
}

const RESULT_CODES = { 5: 'busy', 6: 'busy', 11: 'corrupt', 26: 'corrupt' } as const;

/** Undefined for an error that is not SQLite's. */
export function sqliteFailure(error: unknown): 'busy' | 'corrupt' | 'other' | undefined {
  const { code, errcode = 0 } = (error ?? {}) as { code?: unknown; errcode?: number };
  if (code !== 'ERR_SQLITE_ERROR') return undefined;
  // The low byte of an extended result code is its primary code.
  return RESULT_CODES[(errcode & 0xff) as keyof typeof RESULT_CODES] ?? 'other';
}
