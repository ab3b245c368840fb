// Some clients run our hook once for each settings file that names it, with the same payload each time.
// The first delivery acts. The others repeat its decision, since a client may honour only the last answer.
import path from 'node:path';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { currentCaller, timeLeft } from '../lib/caller.js';
import { ignoringErrors } from '../lib/errors.js';
import { readLatest, writeLatest } from '../workspace/files/latest-value.js';
import { createNote, listFolder, lstatOf, removeFile } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

const FOLDER = 'deliveries';
const KEEP_FOR_MS = 60_000;
/** Well inside a client's timeout. A first delivery that takes longer may have been killed. */
const MAX_WAIT_MS = 5000;
const POLL_MS = 10;

/** Empty until the first delivery has its verdict. */
interface Delivery {
  decision?: { refuse?: string; paths?: [string, string][] };
}

/** Runs `handle` for the first delivery of `payload`. Wherever that is in doubt, the call is judged again. */
export async function handleOnce(
  workspace: Workspace,
  event: HookEvent,
  payload: string,
  handle: () => Promise<Verdict>,
): Promise<Verdict> {
  // Clean up at the end of a turn, whether or not the client repeats this event: some repeat only their tool calls.
  if (event.kind === 'turn-end' || event.kind === 'agent-end')
    ignoringErrors(() => dropOldDeliveries(workspace));
  if (!event.mayRepeat) return handle();
  const file = stateFile(workspace, FOLDER, `${quickHash(payload)}-${payload.length}`);
  // A retry after a server failure would mistake its own first attempt for an earlier delivery.
  const isFirst =
    ignoringErrors(() => createNote(file, {})) !== false || currentCaller().retryOf !== undefined;
  if (!isFirst) return (await firstDecision(file)) ?? handle();
  try {
    const verdict = await handle();
    const decision = { refuse: verdict.refuse, paths: verdict.paths && [...verdict.paths] };
    ignoringErrors(() => writeLatest(file, { decision } satisfies Delivery));
    return verdict;
  } catch (error) {
    ignoringErrors(() => removeFile(file));
    throw error;
  }
}

/** Waits for it, since a client may run its hooks side by side. */
async function firstDecision(file: string): Promise<Verdict | undefined> {
  const patienceMs = timeLeft(MAX_WAIT_MS);
  for (let waited = 0; waited < patienceMs && !isOld(file); waited += POLL_MS) {
    const { decision } = readLatest<Delivery>(file) ?? {};
    if (decision) return { refuse: decision.refuse, paths: decision.paths && new Map(decision.paths) };
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return undefined;
}

function dropOldDeliveries(workspace: Workspace): void {
  const folder = path.join(workspace.state, FOLDER);
  if (!lstatOf(folder)?.isDirectory()) return;
  for (const { name } of listFolder(folder)) {
    if (isOld(path.join(folder, name))) removeFile(path.join(folder, name));
  }
}

/** A missing file counts as old. */
function isOld(file: string): boolean {
  return Date.now() - (lstatOf(file)?.mtimeMs ?? 0) > KEEP_FOR_MS;
}
