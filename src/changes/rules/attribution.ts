import { type Author, isUnder } from './change.js';

/** A path that a call says it will change. */
export interface NamedPath {
  path: string;
  /** The call removes the path and all under it. */
  removes?: true;
  /** A fingerprint of the text that the call will leave, where that can be worked out. */
  expected?: string;
  movedFrom?: string;
}

/** A tool call that has begun and has not been closed. */
export interface OpenCall {
  /** The same for as long as the call is open, and for no other call. */
  id: string;
  agent: string;
  parent?: string;
  prompt?: string;
  tool?: string;
  /** A command may change any file. An edit tool changes only those that it names. */
  command: boolean;
  names: NamedPath[];
  /** `reported`: the host says that it ran. `abandoned`: it never reported back, so it may never have run. */
  ending?: 'reported' | 'abandoned';
}

/** A file that differs from its last recorded version. */
export interface Sighting {
  path: string;
  deleted: boolean;
  /** Whether the file's text has this fingerprint. */
  matches(fingerprint: string): boolean;
}

export interface Attribution extends Author {
  /** The call that it is put down to, unless it is `shared` or `outside`. */
  call?: OpenCall;
}

/** The tool of the call that stands for a whole program run by `exec`. */
export const WRAPPED_PROGRAM = 'exec';

/** How a call bears on a changed file, from the strongest evidence to none. */
type Evidence = 'wrote-this-text' | 'named' | 'running' | 'none';

/**
 * Says who changed a file. Every call's start and end looks at the files that it could change, so a
 * difference that is found now arose while exactly `calls` were open.
 */
export function attribute(file: Sighting, calls: OpenCall[]): Attribution {
  // An agent's command that runs another agent through `exec` is only waiting for it.
  const waiting = new Set(calls.filter(({ tool }) => tool === WRAPPED_PROGRAM).map(({ parent }) => parent));
  const working = calls.filter(({ command, agent }) => !command || !waiting.has(agent));
  const weighed = working.map((call) => ({ call, evidence: evidenceOf(call, file, calls) }));
  for (const level of ['wrote-this-text', 'named', 'running']) {
    const suspects = weighed.filter(({ evidence }) => evidence === level).map(({ call }) => call);
    const call = suspects.find(({ ending }) => ending === 'reported') ?? suspects.at(-1);
    if (!call) continue;
    const candidates = [...new Set(suspects.map(({ agent }) => agent))].sort();
    if (candidates.length > 1) return { certainty: 'shared', candidates };
    const { agent, parent, prompt, tool } = call;
    return { certainty: level === 'running' ? 'observed' : 'named', agent, parent, prompt, tool, call };
  }
  return { certainty: 'outside' };
}

function evidenceOf(call: OpenCall, file: Sighting, calls: OpenCall[]): Evidence {
  const name = call.names.findLast((named) => covers(named, file));
  if (!name) return call.command ? 'running' : 'none';
  if (name.expected && file.matches(name.expected)) return 'wrote-this-text';
  if (call.ending === 'reported') {
    // The file is not as the call should have left it, and another agent's command could be why.
    const contested = name.expected && calls.some(({ command, agent }) => command && agent !== call.agent);
    return contested ? 'running' : 'named';
  }
  if (call.command) return call.ending === 'abandoned' || name.expected ? 'running' : 'named';
  // An edit that has not reported may be waiting for the person's approval, or have been declined.
  return name.expected ? 'none' : 'running';
}

function covers(name: NamedPath, file: Sighting): boolean {
  return name.removes
    ? file.deleted && isUnder(file.path, name.path)
    : !file.deleted && file.path === name.path;
}
