// Which files are worth a copy, and what is said about one.
import { shortName } from '../agents/identity.js';
import { isSecretPath } from '../changes/rules/scope.js';
import { inlineList, named } from '../lib/text.js';

export const MAX_COPY_BYTES = 200 * 1024 * 1024;

const MAX_NAMED = 5;
const MAX_STOP_KEYS = 100;

/** Package managers and tools fill these, and nobody else uses their names. */
const TOOL_OUTPUT = new Set([
  ...['node_modules', 'bower_components', '.venv', 'venv', '__pycache__', '.tox', '.nox', '.gradle'],
  ...['.next', '.nuxt', '.svelte-kit', '.turbo', '.vite', '.angular', '.dart_tool', '.terraform'],
  ...['.nyc_output', '.coverage', '.DS_Store', 'test-results', 'playwright-report', 'storybook-static'],
  ...['.hypothesis', '.docusaurus', '.astro', 'DerivedData', '.stack-work'],
]);
const TOOL_SUFFIX = /^\..*cache$|\.(?:pyc|class|o|tsbuildinfo|egg-info|pid)$/;
const BUILD_FOLDERS = new Set(['dist', 'build', '_build', 'target', 'coverage', 'htmlcov', 'cache', 'logs']);
const OUTPUT_FOLDER = /(?:^|\/)(?:out|obj|\.output|_site|generated|__generated__)\//;
const WORKING_FILE = /(?:\.(?:sw.|lock|tmp|map)|-journal|~|session-report\.html)$/;
const SCRATCH_FOLDER = /(?:^|\/)(?:\.?te?mp|log|bin|lib|esm?|cjs|gen|vendor|reports?|\.idea|\.vercel)\//;
const OUTPUT_FILES = [
  // What a compiler or a bundler writes.
  /\.(?:so|dylib|dll|exe|pyd|a|rlib|node|wasm|jar|war|whl)$/,
  /\.(?:[cm]?js|css|html|d\.[cm]?ts|gen\.\w+|generated\.\w+)$/,
  // What a test run or a server writes. SQLite removes its last two whenever it closes a database.
  /(?:^|\/)(?:\.?coverage|lcov|junit)[^/]*$|\.(?:out|prof|cpuprofile)$|-(?:wal|shm)$/,
  // A test suite's own database or scratch file.
  /(?:^|[/._-])test(?:ing)?(?:[._-][^/]*)?$/,
];
const DATABASE = /\.(?:db3?|sqlite3?|duckdb)$/;
/** Such as `config.local.json`. Those in a folder like `.claude/` are a tool's, which rewrites them. */
const LOCAL_SETTINGS = /^(?!\.[^/]*\/)(?:.*[/._-])?(?:local|override)(?:[._]settings)?\.\w+$/;
const LOG_FILE = /\.log(?:\.\d+)?$/;

/**
 * Whether a path is plainly made again by a build, an install or a run. In a nested repository, whose files are
 * never recorded, a folder named `build` may hold source.
 */
export function isRegenerated(name: string, isFolder: boolean, isNested = false): boolean {
  const parts = name.split('/');
  if (parts.includes('.git')) return false;
  return parts.some((part, index) => {
    if (TOOL_OUTPUT.has(part) || TOOL_SUFFIX.test(part)) return true;
    if (isNested) return false;
    return isFolder || index < parts.length - 1 ? BUILD_FOLDERS.has(part) : LOG_FILE.test(part);
  });
}

/**
 * Whether a path is probably a build's output, or a program's working file. A call that names one still gets a copy,
 * but they come and go too often to be in a baseline.
 */
export function isShortLived(name: string): boolean {
  return OUTPUT_FOLDER.test(name) || WORKING_FILE.test(name);
}

/**
 * Whether builds and test runs are likely to remove or rewrite this file. It may be a person's all the same, so a
 * baseline keeps it if it is small, but nobody is told when it goes.
 */
export function isLikelyOutput(name: string, mode = 0): boolean {
  if (isSettingsFile(name)) return false;
  const isProgram = (mode & 0o100) !== 0 && !/\.[^/]*$/.test(name);
  const isScratch = SCRATCH_FOLDER.test(name) && !isDatabase(name);
  return isProgram || isScratch || OUTPUT_FILES.some((pattern) => pattern.test(name));
}

export function isDatabase(name: string): boolean {
  return DATABASE.test(name);
}

/** People write these by hand, so that the loss of one line matters. Terraform's state is rewritten by every run. */
export function isSettingsFile(name: string): boolean {
  if (isDatabase(name) || /\.tfstate|-(?:wal|shm)$/.test(name)) return false;
  return isSecretPath(name) || (LOCAL_SETTINGS.test(name) && !SCRATCH_FOLDER.test(name));
}

export function isEnvFile(name: string): boolean {
  return /(?:^|\/)\.env[^/]*$/.test(name);
}

/** The order in which files get a place in a baseline: secrets first, likely output last, and the rest by depth. */
export function inPriorityOrder<T>(items: T[], nameOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: rankOf(nameOf(item)) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

function rankOf(name: string): number {
  if (isSecretPath(name)) return isEnvFile(name) ? -1 : 0;
  return name.split('/').length + (isLikelyOutput(name) ? 100 : 0);
}

/** Whether a file has gone, or has lost most of its bytes as a database does when it is reset. */
export function hasCollapsed(sizeBefore: number, sizeNow: number | undefined): boolean {
  return sizeNow === undefined || sizeNow * 2 < sizeBefore;
}

/** Adding lines, as `echo … >> .env` does, loses nothing, and nor does tidying white space. */
export function keepsEveryLine(before: string, after: string): boolean {
  const linesOf = (text: string): string[] => text.split(/[\r\n]/).map((line) => line.trim());
  const kept = new Set(['', ...linesOf(after)]);
  return linesOf(before).every((line) => kept.has(line));
}

/** A nested repository is named once, not by its thousands of files. */
export function listFiles(names: string[]): string {
  const repositories = [...new Set(names.flatMap((name) => /^(.+?\/)\.git(?:\/|$)/.exec(name)?.[1] ?? []))];
  const shown = names.map((name) => repositories.find((folder) => name.startsWith(folder)) ?? name);
  return inlineList([...new Set(shown)], MAX_NAMED, named);
}

/**
 * The keys by which a repeat of a stopped call is recognised: its files or, if they are many, their top-level folders.
 */
export function stopKeys(names: string[]): string[] {
  return names.length <= MAX_STOP_KEYS
    ? names
    : [...new Set(names.map((name) => name.replace(/\/.*/s, '/')))];
}

/** For the person and for the agent. What is found only at the end of a turn may have been the person's own doing. */
export function describeCopies(agent: string, names: string[], ids: string[], isCertain: boolean): string {
  const name = named(shortName(agent));
  const cause = isCertain ? `a call by ${name}` : `during a turn of ${name}, a command or the person`;
  return [
    `session-guard: ${cause} removed or overwrote files that git cannot bring back: ${listFiles(names)}`,
    `A copy was kept. To bring it back: session-guard undo ${ids.map((id) => `--change ${id}`).join(' ')}`,
  ].join('\n');
}
