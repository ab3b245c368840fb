import { isWellFormedId } from '../workspace/session-id.js';

export interface ForcedArguments {
  /** The topic or id, as typed. */
  subject: string;
  force: boolean;
  /** The word after `--force`, by which the person names the session that they agree to end. */
  confirming?: string;
}

/** `<subject> [--force [<active id>]]`. It is the person's own text, and never goes near a shell. */
export function parseForced(args: string): ForcedArguments {
  const flag = /(?<=^|\s)--force(?=\s|$)/.exec(args);
  if (!flag) return { subject: args.trim(), force: false };
  const before = args.slice(0, flag.index).trim();
  const after = args.slice(flag.index + flag[0].length).trim();
  const [word = ''] = after.split(/\s/, 1);
  const confirms = isWellFormedId(word) || (before !== '' && word !== '' && word === after);
  const rest = confirms ? after.slice(word.length).trim() : after;
  return {
    subject: [before, rest].filter(Boolean).join(' '),
    force: true,
    confirming: confirms ? word : undefined,
  };
}

/** `[id] [--archive] [--summary] [any text, which is the summary]` */
export function parseCloseout(args: string): { id?: string; summary?: string; archive: boolean } {
  const withoutFlags = args.replace(/(?<=^|\s)--(archive|summary)(\s+|$)/g, '').trim();
  const [word = ''] = withoutFlags.split(/\s/, 1);
  const id = isWellFormedId(word) ? word : undefined;
  const summary = withoutFlags.slice(id?.length ?? 0).trim() || undefined;
  return { id, summary, archive: /(^|\s)--archive(\s|$)/.test(args) };
}
