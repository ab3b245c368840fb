import { ignoringErrors } from '../../lib/errors.js';
import { type Database, loadSqlite, type SqlValue, type Statement } from '../../workspace/sqlite.js';
import { LANES, type Lane, type Passage } from '../text/passages.js';

// A passage's id encodes its source, its lane and its position. So ids alone are enough to rank by nearby passages and
// by conversation, and a source's passages form one range of ids.
export const IDS_PER_LANE = 2 ** 22;
const IDS_PER_SOURCE = IDS_PER_LANE * LANES.length;

export function passageId(source: number, lane: Lane, place: number): number {
  return source * IDS_PER_SOURCE + LANES.indexOf(lane) * IDS_PER_LANE + place;
}

export function sourceOf(id: number): number {
  return Math.floor(id / IDS_PER_SOURCE);
}

// Terms arrive analysed and joined by spaces, so FTS5 only has to list the passages that hold each.
const TERMS_TABLE = `USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii)`;
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sources (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, at TEXT NOT NULL, role TEXT, text TEXT NOT NULL);
  CREATE VIRTUAL TABLE IF NOT EXISTS speech ${TERMS_TABLE};
  CREATE VIRTUAL TABLE IF NOT EXISTS output ${TERMS_TABLE};`;

/** How much of one file is indexed. Each lane's field counts its passages. */
export interface Source extends Record<Lane, number> {
  id: number;
  name: string;
  /** The file's stamp when it was read to its end; empty until then. */
  stamp: string;
  /** For a journal: the offset to continue from, and a fingerprint of the bytes before it. */
  offset: number;
  proof: string;
  conversation: string | null;
  agent: string | null;
  lastAt: string;
}

/** The tables of one index. It keeps SQLite's rollback journal, since a WAL database cannot be read without writing. */
export class IndexDatabase {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(file: string, { readOnly = false } = {}) {
    this.#database = new (loadSqlite('recall').DatabaseSync)(file, { readOnly });
  }

  /** One transaction. A kill undoes it whole, so the passages and their source's offset always agree. */
  write<T>(work: () => T): T {
    // Holding changed pages in memory keeps readers out only for the commit, and leaves no temporary file.
    return this.#transaction('PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE', () => {
      this.#database.exec(SCHEMA);
      return work();
    });
  }

  read<T>(work: () => T): T {
    return this.#transaction('BEGIN', work);
  }

  /** SQLite returns the rows as one JSON string, which is several times faster than a row at a time. */
  sources(): Source[] {
    if (!this.#get("SELECT 1 FROM sqlite_schema WHERE name = 'sources'")) return [];
    return this.#json(`SELECT '[' || group_concat(json) || ']' AS json FROM sources`) ?? [];
  }

  source(name: string): Source | undefined {
    return this.#json('SELECT json FROM sources WHERE name = ?', name);
  }

  lastSourceId(): number {
    return this.#json('SELECT max(id) AS json FROM sources') ?? 0;
  }

  saveSource(source: Source): void {
    this.#run('REPLACE INTO sources VALUES (?, ?, ?)', source.id, source.name, JSON.stringify(source));
  }

  removeSource({ id }: Source): void {
    const range = [passageId(id, 'speech', 0), passageId(id + 1, 'speech', 0) - 1];
    for (const table of [...LANES, 'passages'])
      this.#run(`DELETE FROM ${table} WHERE rowid BETWEEN CAST(? AS INT) AND CAST(? AS INT)`, ...range);
    this.#run('DELETE FROM sources WHERE id = ?', id);
  }

  addPassage(id: number, { lane, at, role, text }: Passage, terms: string[]): void {
    this.#run('INSERT INTO passages VALUES (?, ?, ?, ?)', id, at, role, text);
    this.#run(`INSERT INTO ${lane} (rowid, terms) VALUES (CAST(? AS INT), ?)`, id, terms.join(' '));
  }

  passage(id: number): Omit<Passage, 'lane'> | undefined {
    return this.#get('SELECT at, role, text FROM passages WHERE id = ?', id);
  }

  /** The highest `most` ids under `below` that match an FTS5 expression, highest first. `among` lists source ids. */
  matching(lane: Lane, expression: string, most: number, below: number, among?: number[]): number[] {
    const filter = among ? `AND rowid / ${IDS_PER_SOURCE} IN (SELECT value FROM json_each(?))` : '';
    const ids = `SELECT rowid FROM ${lane}(?) WHERE rowid < CAST(? AS INT) ${filter} ORDER BY rowid DESC LIMIT ${most}`;
    const values = [expression, below, ...(among ? [JSON.stringify(among)] : [])];
    return this.#json(`SELECT json_group_array(rowid) AS json FROM (${ids})`, ...values) ?? [];
  }

  close(): void {
    this.#database.close();
  }

  #transaction<T>(begin: string, work: () => T): T {
    this.#database.exec(`PRAGMA busy_timeout = 200; PRAGMA trusted_schema = OFF; ${begin}`);
    try {
      const result = work();
      this.#database.exec('COMMIT');
      return result;
    } catch (error) {
      // After some failures SQLite has rolled back already.
      ignoringErrors(() => this.#database.exec('ROLLBACK'));
      throw error;
    }
  }

  #prepared(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #run(sql: string, ...values: SqlValue[]): void {
    this.#prepared(sql).run(...values);
  }

  #get<T>(sql: string, ...values: SqlValue[]): T | undefined {
    return this.#prepared(sql).all(...values)[0] as T | undefined;
  }

  #json<T>(sql: string, ...values: SqlValue[]): T | undefined {
    return JSON.parse(this.#get<{ json: string | null }>(sql, ...values)?.json ?? 'null') ?? undefined;
  }
}
