import { agentThatRanHook } from '../agents/actor.js';
import type { Guard } from '../agents/guard.js';
import { type Actor, isIdentified } from '../agents/identity.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { asGuardError, GuardError } from '../lib/errors.js';
import { commandWord, oneLine } from '../lib/text.js';
import type { Approver } from '../lifecycle/activation.js';
import { closeout } from '../lifecycle/closeout.js';
import { pause } from '../lifecycle/pause.js';
import { resume } from '../lifecycle/resume.js';
import { start } from '../lifecycle/start.js';
import { describeEnding } from '../sessions/consent.js';
import { errorText, notAllowedError } from '../sessions/refusals.js';
import { findSession } from '../sessions/store.js';
import { isWellFormedId } from '../workspace/session-id.js';

type Typed = Extract<HookEvent, { kind: 'typed-command' }>;

/** Runs a slash command. Its words arrive as JSON and never pass through a shell. */
export async function runTypedCommand(guard: Guard, event: Typed): Promise<Verdict> {
  try {
    const done = `session-guard: ${await run({ ...guard, actor: actorWhoTyped(guard, event) }, event)}`;
    return { notice: done, context: done };
  } catch (error) {
    return { refuse: errorText(asGuardError(error)) };
  }
}

/** A model can launch a headless client and send it a slash command, so only an attended one is a person. */
function actorWhoTyped({ workspace }: Guard, { agent, attended }: Typed): Actor {
  const sender = agentThatRanHook(workspace);
  if (sender) throw notAllowedError('agent', "send a slash command in a person's name", undefined);
  if (agent.subagent) return { kind: 'agent', agent };
  return attended ? { kind: 'person', via: 'slash-command' } : { kind: 'script', unattended: true };
}

async function run(guard: Guard, event: Typed): Promise<string> {
  if (event.name === 'session-closeout') {
    const { session, ended, backup } = await closeout(guard, parseCloseout(event.args));
    const kept = backup
      ? `Its backup is ${backup}.`
      : 'It has no backup, since the disk has no room for one.';
    return ended ? `Completed ${session.id}. ${kept}` : `${session.id} had ended already.`;
  }
  if (event.name === 'session-pause') {
    const { session, paused } = await pause(guard, { id: event.args.trim() || undefined });
    const done = paused ? `Paused ${session.id}.` : `${session.id} is paused already.`;
    return `${done} To carry on with it, type: /session-resume ${commandWord(session.id)}`;
  }
  const { subject, force, confirming } = parseForced(event.args);
  const starts = event.name === 'session-start';
  if (subject === '') throw new GuardError('usage', `Usage: /${event.name} <${starts ? 'topic' : 'id'}>`);
  const approve = force
    ? byRetyping(guard, `/${event.name} ${oneLine(subject, 200)}`, confirming)
    : undefined;
  const { session, replaced } = await (starts
    ? start(guard, subject, { approve, adopt: isIdentified(event.agent) ? [event.agent.id] : [] })
    : resume(guard, subject, { approve }));
  return `${replaced ? `Completed ${replaced.session.id}. ` : ''}${starts ? 'Started' : 'Resumed'} ${session.id}.`;
}

/** A hook cannot wait for an answer, so the person confirms by typing the id of the session that would end. */
function byRetyping(guard: Guard, command: string, confirming: string | undefined): Approver {
  return ({ ending, liveAgents }) => {
    if (confirming !== undefined && findSession(guard.workspace, confirming).id === ending.id) return true;
    const message = `This would end the active session.\n${describeEnding(ending, liveAgents, guard.now())}`;
    const hints = [`To confirm, type: ${command} --force ${ending.id}`];
    throw new GuardError('declined', message, { hints });
  };
}

interface ForcedArguments {
  /** The topic or id, as typed. */
  subject: string;
  force: boolean;
  /** The word after `--force`, by which the person names the session that they agree to end. */
  confirming?: string;
}

/** `<subject> [--force [<active id>]]`. It is the person's own text, and never goes near a shell. */
function parseForced(args: string): ForcedArguments {
  const flag = /(?<=^|\s)--force(?=\s|$)/.exec(args);
  if (!flag) return { subject: args.trim(), force: false };
  const before = args.slice(0, flag.index).trim();
  const after = args.slice(flag.index + flag[0].length).trim();
  const [word = ''] = after.split(/\s/, 1);
  const confirms = isWellFormedId(word) || (before !== '' && word !== '' && word === after);
  const rest = confirms ? after.slice(word.length).trim() : after;
  return { subject: `${before} ${rest}`.trim(), force: true, confirming: confirms ? word : undefined };
}

/** `[id] [--archive] [--summary] [any text, which is the summary]` */
function parseCloseout(args: string): { id?: string; summary?: string; archive: boolean } {
  const withoutFlags = args.replace(/(?<=^|\s)--(archive|summary)(\s+|$)/g, '').trim();
  const [word = ''] = withoutFlags.split(/\s/, 1);
  const id = isWellFormedId(word) ? word : undefined;
  const summary = withoutFlags.slice(id?.length ?? 0).trim() || undefined;
  return { id, summary, archive: /(^|\s)--archive(\s|$)/.test(args) };
}
