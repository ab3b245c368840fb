// What a reader must know to trust the page: what is wrong in the workspace, and what the page leaves out.
import path from 'node:path';
import { byConversation } from '../../history/conversations.js';
import { journalsIn } from '../../history/journal/files.js';
import { messageOf } from '../../lib/errors.js';
import { plural } from '../../lib/text.js';
import type { Problem } from '../../sessions/scan.js';
import { allSessionFolders, scanSessions } from '../../sessions/store.js';
import type { Store } from '../../workspace/store.js';
import { type Advice, SEE_DOCTOR, sessionProblems } from '../advice.js';
import type { Period } from '../period.js';

export interface Warnings {
  /** Those of `status`, with its remedy. */
  problems: Problem[];
  remedy?: Advice;
  omissions: { text: string; command?: string }[];
}

export function warningsOf(store: Store, period: Period): Warnings {
  const { workspace } = store;
  const problems = sessionProblems(workspace, scanSessions(workspace)).map((problem) => ({
    ...problem,
    message: problem.message.replaceAll(workspace.sessions + path.sep, ''),
  }));
  return {
    problems,
    remedy: problems.some(({ code }) => code !== 'interrupted') ? SEE_DOCTOR : undefined,
    omissions: [...leftOutOfPeriod(store, period), ...unfiledConversations(store, period), ...damage(period)],
  };
}

function leftOutOfPeriod({ workspace }: Store, { since, records, undated }: Period): Warnings['omissions'] {
  const earlier = since ? allSessionFolders(workspace).length - records.length - undated : 0;
  const kinds = [
    earlier > 0 && plural(earlier, 'earlier session'),
    undated > 0 && `${plural(undated, 'session')} with no date`,
  ].filter(Boolean);
  return kinds.length > 0 ? [{ text: `--since leaves out ${kinds.join(' and ')}.` }] : [];
}

function unfiledConversations({ workspace }: Store, { since }: Period): Warnings['omissions'] {
  const command = 'session-guard history list';
  try {
    const from = since ? Date.parse(since) : 0;
    const { size } = byConversation(
      journalsIn(workspace, undefined).filter(({ modifiedMs }) => modifiedMs >= from),
    );
    const text = `This page leaves out the turns of ${plural(size, 'unfiled conversation')}, spoken while no session was active.`;
    return size > 0 ? [{ text, command }] : [];
  } catch (error) {
    const why = messageOf(error).replaceAll(workspace.root + path.sep, '');
    return [{ text: `The unfiled conversations could not be counted: ${why}`, command }];
  }
}

function damage({ records }: Period): Warnings['omissions'] {
  const lines = records.reduce((total, { damagedLines }) => total + damagedLines, 0);
  return lines > 0
    ? [{ text: `This page leaves out ${plural(lines, 'damaged line')} of the event logs.` }]
    : [];
}
