import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, optionalId, unlessEmpty } from '../payload.js';
import {
  editCall,
  patchCall,
  readCall,
  redirectPatch,
  redirectPath,
  shellCall,
  workingFolder,
  writeCall,
} from '../tool-calls.js';
import { CONVERSATION_VARIABLE, PARENT_VARIABLE, SUBAGENTS_VARIABLE } from './variables.js';
import { wiring } from './wiring.js';

/** OpenCode has no hooks on stdin. The payloads and the answers are our plugin's, and alike in both versions. */
export const opencode: HostAdapter = {
  name: 'opencode',
  parse,
  answer,
  identify,
  idVariables: [CONVERSATION_VARIABLE, 'OPENCODE_SESSION_ID'],
  wiring,
};

function agentOf(conversation: string, parent: string | undefined, label?: string): AgentIdentity {
  const id = `opencode-${conversation}`;
  if (!parent) return { id, host: 'opencode', subagent: false };
  return { id, host: 'opencode', label, parent: `opencode-${parent}`, subagent: true };
}

function identify(env: Environment): AgentIdentity | undefined {
  if (!env.OPENCODE) return undefined;
  const conversation = env[CONVERSATION_VARIABLE];
  if (conversation) return agentOf(conversation, env[PARENT_VARIABLE]);
  const id = env.OPENCODE_SESSION_ID;
  if (!id) return { id: '', host: 'opencode', subagent: false };
  const pairs = (env[SUBAGENTS_VARIABLE] ?? '').split(' ').map((pair) => pair.split(':'));
  return agentOf(id, pairs.find(([child]) => child === id)?.[1]);
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const [conversation, launchDir] = [conversationId(payload.session_id), folderOf(payload.cwd, env)];
  const agent = agentOf(conversation, optionalId(payload.parent_session_id), asString(payload.agent_type));
  const args = argumentsOf(payload);
  const call = toolCall(objectOf(payload.input).tool, args);
  const cwd = call?.kind === 'shell' ? workingFolder(launchDir, args.workdir) : launchDir;
  const common = {
    agent,
    cwd,
    launchDir,
    transcript: payload.transcript,
    tool: asString(objectOf(payload.input).tool),
    prompt: asString(payload.prompt),
  };
  switch (payload.hook) {
    case 'experimental.chat.system.transform':
      return { ...common, kind: 'agent-start' };
    case 'chat.message':
      return { ...common, kind: 'prompt' };
    case 'shell.env':
      return { ...common, kind: 'shell-env' };
    case 'tool.execute.before':
      return call && { ...common, kind: 'before-tool', call };
    case 'tool.execute.after':
      return call && { ...common, kind: 'after-tool', call, failed: payload.failed === true };
    case 'session.idle':
      // A subagent has one turn, and nothing else marks its end.
      if (agent.subagent) return { ...common, kind: 'agent-end' };
      return { ...common, kind: 'turn-end', interrupted: payload.interrupted === true };
    case 'experimental.session.compacting':
      return { ...common, kind: 'compaction' };
    case 'session.deleted':
    case 'dispose':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

/** Before a call they are in `output`, where a plugin may change them; afterwards, in `input`. */
function argumentsOf({ input, output }: JsonObject): JsonObject {
  return objectOf(objectOf(output).args ?? objectOf(input).args);
}

function toolCall(tool: unknown, args: JsonObject): ToolCall | undefined {
  switch (tool) {
    case 'write':
      return writeCall(args.filePath, args.content);
    case 'edit':
      return editCall(args.filePath, args.oldString, args.newString, args.replaceAll);
    case 'apply_patch':
    case 'patch':
      return patchCall(args.patchText);
    case 'read':
      return readCall(args.filePath);
    case 'bash':
    case 'shell':
      return shellCall(args.command);
    default:
      return undefined;
  }
}

function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const { refuse, context, env, notice } = verdict;
  const args = argumentsOf(payload);
  const decision = refuse
    ? { refuse }
    : { args: redirectPath(args, 'filePath', verdict) ?? redirectPatch(args, 'patchText', verdict) };
  // `systemMessage` is what the shim, too, calls its warning when it cannot reach us.
  return unlessEmpty({ ...(event?.kind === 'before-tool' && decision), context, env, systemMessage: notice });
}
