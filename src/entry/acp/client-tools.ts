import path from 'node:path';
import type { ToolCall } from '../../hosts/hook-event.js';
import { asString, objectOf } from '../../lib/json.js';
import { shellQuote } from '../../lib/text.js';
import { physicalPath, within } from '../../workspace/paths.js';
import type { Conversation } from './conversation.js';
import { ERROR_CODES, type Frame, listOf } from './frame.js';
import type { Connection } from './proxy.js';

/** What the agent asks the client to do for it: read and write files, and run commands. */
export class ClientTools {
  /** By terminal id: what to do once the command has ended. */
  readonly #running = new Map<unknown, (failed: boolean) => Promise<void>>();

  constructor(private readonly connection: Connection) {}

  async file(request: Frame, conversation: Conversation): Promise<void> {
    const { client, agent, guardedAgent, warn } = this.connection;
    const asked = asString(request.params.path);
    if (!asked) return client.send(request);
    const { folders } = conversation;
    const verdict = await guardedAgent.judge(fileCall(request, asked), folders[0]);
    if (verdict.refuse) return agent.send(request.failure(ERROR_CODES.internal, verdict.refuse));

    const wanted = verdict.paths?.get(asked);
    const used = (wanted && asClientSeesIt(wanted, asked, folders)) ?? asked;
    const sent = used === asked ? request : request.with(['params', 'path'], used);
    const call = fileCall(request, used);
    if (call.kind === 'read') return client.send(sent);
    if (wanted && used === asked) {
      guardedAgent.dropRedirect(asked, folders[0]);
      warn(`${asked} was not redirected, since ${wanted} is outside the client's folder.`);
    }
    client.send(sent, async (answer) => {
      // The answer to a write has no room for a path, so the agent is told of a redirect with the next prompt.
      conversation.queueNote(await guardedAgent.report(call, folders[0], answer.error !== undefined));
      agent.send(answer);
    });
  }

  /** The client runs these commands, so the agent's own environment does not reach them. */
  async createTerminal(request: Frame, conversation: Conversation): Promise<void> {
    const { client, agent, guardedAgent } = this.connection;
    const { command, args, env } = request.params;
    if (typeof command !== 'string') return client.send(request);
    // With no arguments, clients take the command as a line for the shell.
    const words = listOf(args).map(String);
    const line = words.length === 0 ? command : [command, ...words].map(shellQuote).join(' ');
    const call: ToolCall = { kind: 'shell', command: line };
    const cwd = asString(request.params.cwd) ?? conversation.folders[0];
    const verdict = await guardedAgent.judge(call, cwd);
    if (verdict.refuse) return agent.send(request.failure(ERROR_CODES.internal, verdict.refuse));

    const ours = guardedAgent.variables();
    const theirs = listOf(env).filter((entry) => !Object.hasOwn(ours, String(objectOf(entry).name)));
    const added = Object.entries(ours).map(([name, value]) => ({ name, value }));
    client.send(request.with(['params', 'env'], [...theirs, ...added]), (answer) => {
      const report = async (failed: boolean): Promise<void> =>
        conversation.queueNote(await guardedAgent.report(call, cwd, failed));
      if (!answer.error) this.#running.set(answer.result.terminalId, report);
      agent.send(answer);
    });
  }

  /** The answer to a wait or to a release says that the command is over. */
  endTerminal(request: Frame): void {
    const { client, agent } = this.connection;
    client.send(request, async (answer) => {
      const { terminalId } = request.params;
      const report = this.#running.get(terminalId);
      this.#running.delete(terminalId);
      await report?.(Boolean(answer.result.exitCode));
      agent.send(answer);
    });
  }
}

function fileCall({ method, params }: Frame, file: string): ToolCall {
  if (method === 'fs/read_text_file') return { kind: 'read', path: file };
  const content = typeof params.content === 'string' ? params.content : undefined;
  return { kind: 'files', changes: [{ action: 'write', path: file, content }] };
}

/**
 * Clients refuse paths outside their own folders, and may know those through a link. Undefined if the
 * redirect would turn a call that the client accepts into one that it refuses.
 */
function asClientSeesIt(wanted: string, asked: string, folders: string[]): string | undefined {
  const locate = (file: string): string | undefined =>
    folders.flatMap((folder) => {
      const inside = within(physicalPath(folder), physicalPath(path.resolve(folders[0] ?? folder, file)));
      return inside === undefined ? [] : path.join(folder, inside);
    })[0];
  return locate(wanted) ?? (locate(asked) ? undefined : wanted);
}
