// A copy of a secret file is a secret file. Its name joins the checkout's ignore rules for the record, so it stays
// out when it is edited later.
import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { literalPattern } from '../../lib/relative-paths.js';
import { readText } from '../../workspace/files.js';
import { IGNORE_FILE, SESSIONS_DIR } from '../../workspace/layout.js';
import { quickHash, within } from '../../workspace/paths.js';
import { isSecretPath } from '../rules/scope.js';
import { openCalls } from '../store/calls.js';
import type { ChangeRecord } from '../store/location.js';
import { ensureStore } from '../store/setup.js';
import type { Disk } from './disk.js';
import { secretCopiesFile, trackedAmong } from './listing.js';

/** A shorter file is like too many others. */
const MIN_BYTES = 8;
const MAX_FOLDERS = 300;
const MAX_SOURCES = 50;
const MAX_SOURCE_BYTES = 256 * 1024;
/** The start of a file of variables or of a key. Only for such a file are other folders searched. */
const LOOKS_SECRET = /^(?:export )?[A-Z][A-Z\d_]*=|^-----BEGIN .*PRIVATE KEY/m;

export function isSecretFile(record: ChangeRecord, name: string): boolean {
  if (!isSecretPath(name) && !isKnownSecretCopy(record, name)) return false;
  return !record.repository || trackedAmong(record, [name]).length === 0;
}

export function isKnownSecretCopy(record: ChangeRecord, name: string, known = knownCopies(record)): boolean {
  if (known.has(literalPattern(name))) return true;
  // An artifact that was redirected from an ignored path, or that holds a key, is named in its session's ignore file.
  const [top, id = '', ...inner] = name.split('/');
  if (top !== SESSIONS_DIR) return false;
  const rules = readText(path.join(record.root, top, id, IGNORE_FILE)) ?? '';
  return rules.split(/\r?\n/).includes(literalPattern(inner.join('/')));
}

/**
 * Remembers the secret files outside the checkout that a command mentions, such as `~/.aws/credentials`, so that
 * a copy of one is recognised. Their fingerprints are comments in the file of ignore rules.
 */
export function noteSecretSources(record: ChangeRecord, command: string, cwd: string): void {
  const home = record.env.HOME ?? record.env.USERPROFILE ?? '';
  const words = command.replace(/["']/g, '').split(/[\s=<>;|&()]+/);
  for (const word of words.filter(isSecretPath).slice(0, MAX_SOURCES)) {
    // For a glob, its folder is read.
    const given = word.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => home).replace(/\/[^/]*[*?].*/, '');
    const place = path.resolve(cwd, given);
    if (within(record.checkout, place) !== undefined) continue;
    const inner = ignoringErrors(() => fs.readdirSync(place))?.map((name) => path.join(place, name));
    for (const file of (inner ?? [place]).slice(0, MAX_SOURCES)) {
      ignoringErrors(() => {
        const stats = fs.statSync(file);
        if (stats.isFile() && stats.size <= MAX_SOURCE_BYTES)
          addLine(record, fingerprint(fs.readFileSync(file)));
      });
    }
  }
}

/** The values in a file of variables. Empty unless most of its lines set one, so that a script or a guide is not one. */
function valuesIn(bytes: Buffer): string[] {
  const lines = bytes.toString('latin1').match(/^[ \t]*[^#\s].*/gm) ?? [];
  const values = lines.flatMap((line) => /^(?:export )?\w+=(.*)/.exec(line.trim())?.[1] ?? []);
  return values.length * 2 > lines.length ? values.map((value) => value.replace(/["']/g, '')) : [];
}

/** A copy that was sorted, stripped of comments or added to has every value of its source. A template has only some. */
function holdsAll(values: string[], source: string[]): boolean {
  const held = new Set(['', ...values]);
  return source.some(({ length }) => length >= MIN_BYTES) && source.every((value) => held.has(value));
}

function fingerprint(bytes: Buffer): string {
  return `# ${bytes.length} ${quickHash(bytes.toString('latin1'))}`;
}

function addLine(record: ChangeRecord, line: string): void {
  if (knownCopies(record).has(line)) return;
  ensureStore(record);
  fs.appendFileSync(secretCopiesFile(record), `\n${line}`);
}

function knownCopies(record: ChangeRecord): Set<string> {
  return new Set(readText(secretCopiesFile(record))?.split('\n'));
}

/** Use a new one for each scan. */
export class SecretCopies {
  readonly #folders = new Map<string, { secrets: string[]; inner: string[] }>();
  #known?: Set<string>;
  #moves?: Map<string, string | undefined>;

  constructor(
    private readonly record: ChangeRecord,
    private readonly disk: Disk,
  ) {}

  /** Asked of a file that is new to the record. One that git tracks is never secret. */
  includes(name: string, bytes: Buffer): boolean {
    this.#known ??= knownCopies(this.record);
    const isKnown = isKnownSecretCopy(this.record, name, this.#known);
    const mayBeFromOutside =
      this.#known.size > 1 && bytes.length >= MIN_BYTES && bytes.length <= MAX_SOURCE_BYTES;
    const isFromOutside = mayBeFromOutside && this.#known.has(fingerprint(bytes));
    const sources = isKnown || isFromOutside ? [name] : this.#sourcesOf(name, bytes);
    if (sources.length === 0) return false;
    const tracked = this.record.repository ? trackedAmong(this.record, [name, ...sources]) : [];
    if (tracked.includes(name) || sources.every((source) => tracked.includes(source))) return false;
    if (!isKnown) addLine(this.record, literalPattern(name));
    return true;
  }

  /** The secret files that it was moved from, or whose bytes or values it has. */
  #sourcesOf(name: string, bytes: Buffer): string[] {
    if (bytes.length < MIN_BYTES) return [];
    const folders = new Set(['.', path.posix.dirname(name)]);
    const looksSecret = LOOKS_SECRET.test(bytes.toString('latin1', 0, 1000));
    const values = looksSecret && bytes.length <= MAX_SOURCE_BYTES ? valuesIn(bytes) : [];
    if (looksSecret)
      for (const folder of folders)
        for (const inner of this.#list(folder).inner) if (folders.size < MAX_FOLDERS) folders.add(inner);
    const alike = [...folders]
      .flatMap((folder) => this.#list(folder).secrets)
      .filter((source) => {
        const stats = source === name ? undefined : this.disk.lstat(source);
        const mayBeAlike =
          stats && (values.length > 0 ? stats.size <= MAX_SOURCE_BYTES : stats.size === BigInt(bytes.length));
        const theirs = mayBeAlike ? this.disk.bytes(source, stats) : undefined;
        return theirs && (theirs.equals(bytes) || holdsAll(values, valuesIn(theirs)));
      });
    this.#moves ??= new Map(
      openCalls(this.record).flatMap(({ names }) => names.map(({ path: to, movedFrom }) => [to, movedFrom])),
    );
    const from = this.#moves.get(name);
    return from && (isSecretPath(from) || this.#known?.has(literalPattern(from))) ? [...alike, from] : alike;
  }

  #list(folder: string): { secrets: string[]; inner: string[] } {
    const listed = this.#folders.get(folder) ?? { secrets: [], inner: [] };
    if (this.#folders.has(folder)) return listed;
    this.#folders.set(folder, listed);
    const place = path.join(this.record.checkout, folder);
    for (const entry of ignoringErrors(() => fs.readdirSync(place, { withFileTypes: true })) ?? []) {
      const name = folder === '.' ? entry.name : `${folder}/${entry.name}`;
      if (entry.isFile() && (isSecretPath(name) || this.#known?.has(literalPattern(name))))
        listed.secrets.push(name);
      if (entry.isDirectory() && !/^(\.git|node_modules)$/.test(entry.name)) listed.inner.push(name);
    }
    return listed;
  }
}
