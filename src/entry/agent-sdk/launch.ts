import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readAgent } from '../../agents/presence.js';
import { LAUNCH_VARIABLE, takeLaunchMarker } from '../../agents/tickets.js';
import { runHook } from '../../hooks/run.js';
import type { Environment } from '../../lib/environment.js';
import { messageOf } from '../../lib/errors.js';
import { type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import { shellQuote } from '../../lib/text.js';
import { findGuarded, type Workspace } from '../../workspace/workspace.js';
import type { AgentSdkAnswer } from './types.js';

/** How long a client that is shutting down gets to run the installed hook for its end. */
const END_WAIT = { polls: 40, everyMs: 50 };

/**
 * One run of Claude Code under the SDK. The SDK sends callbacks neither the first SessionStart nor the last
 * SessionEnd, so this makes them up from the events in between.
 */
export class Launch {
  readonly #token = randomUUID();
  /**
   * The script that Claude Code runs before each command, to which the start of a conversation adds the session's
   * variables. It provides one to installed hooks only, but also runs the one that its own environment names.
   */
  readonly #envFile = path.join(os.tmpdir(), `session-guard-${this.#token}`, 'env.sh');
  #hasEnvFile = false;
  /** To add to the client's environment. */
  readonly variables = { [LAUNCH_VARIABLE]: this.#token, CLAUDE_ENV_FILE: this.#envFile };
  /** The payloads that will end each conversation and subagent that is still going, by its id. */
  readonly #endings = new Map<unknown, JsonObject>();
  #prepared = false;
  /** Set if the client runs installed hooks too. They have handled the start, so every event is left to them. */
  #installedIn: Workspace | undefined;
  /** What the guard has to say, until an event comes whose answer can carry it. */
  #held: JsonObject = {};
  #queue: Promise<unknown> = Promise.resolve();
  #ended: Promise<void> | undefined;

  constructor(
    private readonly cwd: string,
    private readonly env: Environment,
    private readonly resumes: boolean,
  ) {}

  /** It never rejects: if the guard fails, the tool runs. */
  handle(input: JsonObject): Promise<AgentSdkAnswer> {
    const late = this.#ended !== undefined;
    return this.#inTurn(() => (late ? this.#handleLate(input) : this.#handle(input))).catch((error) => ({
      systemMessage: `session-guard did not check this call: ${messageOf(error)}`,
    }));
  }

  end(): Promise<void> {
    this.#ended ??= this.#inTurn(async () => {
      await this.#endAgents();
      if (this.#hasEnvFile) fs.rmSync(path.dirname(this.#envFile), { recursive: true, force: true });
      this.#hasEnvFile = false;
    }).catch(() => {});
    return this.#ended;
  }

  /** One at a time, so that the start comes before every other event and the end after. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #handle(input: JsonObject): Promise<JsonObject> {
    const { hook_event_name: event, session_id, transcript_path, cwd } = input;
    if (!this.#prepared) this.#prepare();
    const unstarted = !this.#endings.has(session_id) && event !== 'SessionStart' && event !== 'SessionEnd';
    this.#track(input);
    if (this.#installedIn) return {};
    if (unstarted) {
      const source = this.resumes ? 'resume' : 'startup';
      const start = { hook_event_name: 'SessionStart', session_id, transcript_path, cwd, source };
      this.#held = joinAnswers('SessionStart', this.#held, await this.#send(start));
    }
    const answer = await this.#send(input);
    if (event !== 'UserPromptSubmit') return answer;
    const held = this.#held;
    this.#held = {};
    return joinAnswers(event, held, answer);
  }

  /** A client that is still shutting down, or options that are used again: calls are judged, but no agent stays. */
  async #handleLate(input: JsonObject): Promise<JsonObject> {
    if (this.#installedIn || !('tool_name' in input)) return {};
    this.#track(input);
    const answer = await this.#send(input);
    await this.#endAgents();
    return answer;
  }

  #prepare(): void {
    this.#prepared = true;
    try {
      const workspace = [this.cwd, this.env.SESSION_GUARD_ROOT]
        .map((folder) => (folder ? findGuarded(folder, this.env) : undefined))
        .find(Boolean);
      if (workspace && takeLaunchMarker(workspace, this.#token)) this.#installedIn = workspace;
      this.#makeEnvFile();
    } catch (error) {
      this.#held = { systemMessage: `session-guard cannot set the shell's variables: ${messageOf(error)}` };
    }
  }

  /** Throws if the folder is there already, since another user could then put commands in it. */
  #makeEnvFile(): void {
    fs.mkdirSync(path.dirname(this.#envFile), { mode: 0o700 });
    this.#hasEnvFile = true;
    // Ours takes the place of the caller's own script, and so must run it.
    const own = this.env.CLAUDE_ENV_FILE && shellQuote(path.resolve(this.env.CLAUDE_ENV_FILE));
    fs.writeFileSync(this.#envFile, own ? `if [ -f ${own} ]; then . ${own}; fi\n` : '');
  }

  #track(input: JsonObject): void {
    const { hook_event_name: event, session_id, transcript_path, cwd, agent_id, agent_type } = input;
    const common = { session_id, transcript_path, cwd };
    if (event === 'SessionEnd' || event === 'SubagentStop') this.#endings.delete(agent_id ?? session_id);
    else if (!agent_id) this.#endings.set(session_id, { ...common, hook_event_name: 'SessionEnd' });
    else this.#endings.set(agent_id, { ...common, agent_id, agent_type, hook_event_name: 'SubagentStop' });
  }

  /** Subagents first. An agent that has ended already is left as it is. */
  async #endAgents(): Promise<void> {
    const endings = [...this.#endings.values()].reverse();
    this.#endings.clear();
    await this.#awaitInstalledEnd(endings);
    for (const ending of endings) await this.#send(ending);
  }

  /** Ending an agent at the same moment as the installed hook would log it twice. A killed client runs none. */
  async #awaitInstalledEnd(endings: JsonObject[]): Promise<void> {
    const workspace = this.#installedIn;
    const isPresent = ({ session_id }: JsonObject): boolean =>
      workspace !== undefined && readAgent(workspace, `claude-${session_id}`)?.ended === false;
    for (let poll = 0; poll < END_WAIT.polls && endings.some(isPresent); poll++)
      await sleep(END_WAIT.everyMs);
  }

  async #send(payload: JsonObject): Promise<JsonObject> {
    // A program that an agent started has inherited these, and they describe that agent's client.
    const env = {
      ...this.env,
      [LAUNCH_VARIABLE]: undefined,
      CLAUDE_CODE_SESSION_ATTENDED: undefined,
      CLAUDE_PROJECT_DIR: this.cwd,
      CLAUDE_ENV_FILE: this.#hasEnvFile ? this.#envFile : undefined,
    };
    return objectOf(parseObject(await runHook('claude', JSON.stringify(payload), env)));
  }
}

/** One answer to `event` that says all that `answers` say to the model and to the person. */
function joinAnswers(event: string, ...answers: JsonObject[]): JsonObject {
  const joined = (textOf: (answer: JsonObject) => unknown): string =>
    [...new Set(answers.map(textOf).filter(Boolean))].join('\n');
  const systemMessage = joined((answer) => answer.systemMessage);
  const additionalContext = joined((answer) => objectOf(answer.hookSpecificOutput).additionalContext);
  return {
    ...(systemMessage && { systemMessage }),
    ...(additionalContext && { hookSpecificOutput: { hookEventName: event, additionalContext } }),
  };
}
