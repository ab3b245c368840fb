/** The exit code of each error code. Scripts branch on these, so an entry never changes. */
const EXIT_CODES = {
  'session-active': 1,
  'several-active': 1,
  'not-allowed': 1,
  declined: 1,
  'consent-void': 1,
  conflict: 1,
  usage: 2,
  'bad-config': 2,
  'not-found': 2,
  'too-large': 2,
  unsupported: 2,
  'no-active-session': 3,
  damaged: 4,
  'newer-format': 4,
  io: 4,
  internal: 4,
  interrupted: 130,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

export interface ErrorDetails {
  /** What to do next, safest first. */
  hints?: string[];
  /** The facts behind the message, for programs. */
  facts?: Record<string, unknown>;
  cause?: unknown;
}

export class GuardError extends Error {
  override readonly name = 'GuardError';
  readonly code: ErrorCode;
  readonly hints: string[];
  readonly facts: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, { hints = [], facts = {}, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hints = hints;
    this.facts = facts;
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  if (error instanceof GuardError) return undefined;
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' && /^E[A-Z0-9]+$/.test(code) ? code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const ERRNO_HINTS: [errnos: string[], hint: string][] = [
  [['ENOSPC', 'EDQUOT'], 'Free some disk space, then run the command again.'],
  [['EACCES', 'EPERM'], 'Check the permissions of that path, then run the command again.'],
  [['EROFS'], 'The workspace is read-only from here. A sandboxed agent must be launched at its root.'],
];

export function asGuardError(error: unknown): GuardError {
  if (error instanceof GuardError) return error;
  const errno = errnoOf(error);
  if (!errno) return new GuardError('internal', messageOf(error), { cause: error });
  const hints = ERRNO_HINTS.flatMap(([errnos, hint]) => (errnos.includes(errno) ? hint : []));
  return new GuardError('io', messageOf(error), { cause: error, facts: { errno }, hints });
}

export function newerFormatError(file: string, found: unknown, known: number): GuardError {
  return new GuardError(
    'newer-format',
    `${file} has format ${String(found)}, and this session-guard reads formats up to ${known}.`,
    { hints: ['Upgrade session-guard to the version that wrote it, then run `session-guard init`.'] },
  );
}

/** Like `ignoringErrors`, but only for a file that cannot be read or used. A bug is still thrown. */
export function ignoringFileErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof GuardError || errnoOf(error)) return undefined;
    throw error;
  }
}

/** For work that the caller can do without, such as filling a cache. Undefined if it throws. */
export function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
