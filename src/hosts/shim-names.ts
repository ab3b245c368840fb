// Generates the part of hooks/run.sh that names clients. A test holds the file equal to it.
import type { ShimNames } from './client.js';
import { CLIENTS } from './registry.js';

type Calls = NonNullable<ShimNames['calls']>;

const USUAL_KEYS = {
  event: 'hook_event_name',
  tool: 'tool_name',
  input: 'tool_input',
  arguments: 'tool_input',
  path: 'file_path',
};

/** What the shim calls each kind of call, and the events and tools that make one. */
const CALL_KINDS: Record<string, (calls: Calls) => [string[], string[]]> = {
  'before-read': ({ before, read }) => [before, read],
  'before-shell': ({ before, shell }) => [before, shell],
  'after-shell': ({ after, shell }) => [after, shell],
  write: ({ before, after, write }) => [[...before, ...after], write],
};

export function shimNamesScript(): string {
  const keys = CLIENTS.flatMap(({ name, shim }) => (shim?.keys ? `${name}) ${assign(shim.keys)} ;;` : []));
  const kinds = Object.entries(CALL_KINDS).map(([kind, namesOf]) => {
    const patterns = collect(({ calls }) => {
      const [events, tools] = calls ? namesOf(calls) : [[], []];
      return events.flatMap((event) => tools.map((tool) => `${event}-${tool}`));
    });
    return `${patterns.join(' | ')}) call='${kind}' ;;`;
  });
  const toolEvents = collect(({ calls }) => calls && [...calls.before, ...calls.after]);
  const folderKeys = collect(({ folderArgument }) => folderArgument).map((key) => `*'"${key}":'*`);
  const launchFolders = collect(({ launchVariable }) => launchVariable).map((name) => `"$${name}"`);
  const needingJson = collect(({ needsJsonVariable }) => needsJsonVariable).map((name) => `$${name}`);
  const emptyPrompts = CLIENTS.flatMap(({ name, shim }) =>
    shim?.emptyPromptEvent ? `${name}:${shim.emptyPromptEvent}:*',"prompt":""}'` : [],
  );
  return `# Sets the names of the payload's keys.
set_keys() {
  case $host in
    ${keys.join('\n    ')}
    *) ${assign(USUAL_KEYS)} ;;
  esac
}

# Sets $call from $kind, which is <event>-<tool>. It stays empty for an event that is no tool call.
classify_call() {
  case $kind in
    ${kinds.join('\n    ')}
    ${toolEvents.map((event) => `${event}-?*`).join(' | ')}) call=other ;;
  esac
}

names_another_folder() { case $input in ${folderKeys.join(' | ')}) ;; *) false ;; esac; }
are_launch_folders_unguarded() { are_unguarded "$launched_in" ${launchFolders.join(' ')} "$SESSION_GUARD_ROOT"; }
is_empty_prompt() { case $host:$kind:$head in ${emptyPrompts.join(' | ')}) ;; *) false ;; esac; }
needs_json() { [ -n "${needingJson.join('')}" ]; }
`;
}

function collect(pick: (shim: ShimNames) => string | string[] | undefined): string[] {
  return [...new Set(CLIENTS.flatMap(({ shim }) => (shim && pick(shim)) ?? []))];
}

function assign(keys: Record<string, string>): string {
  return Object.entries(keys)
    .map(([role, key]) => `${role}_key=${key}`)
    .join(' ');
}
