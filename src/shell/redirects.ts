import type { Redirect, Redirection } from 'unbash';
import { openFile } from './changes.js';
import { exactText, type Result, type Stream } from './result.js';
import type { Shell } from './shell.js';
import { UNKNOWN } from './unknown.js';
import { expandHeredoc, expandText, expandWord, substitute } from './words.js';

/** Opens the files that a command is redirected to, runs it, and fills in what it wrote if that is known. */
export function withRedirects(redirects: readonly Redirection[], shell: Shell, run: () => Result): Result {
  const stdin = shell.stdin;
  let takeOutput: ((text: string) => void) | undefined;
  for (const redirect of redirects) {
    const { descriptor } = redirect;
    const isOn = (standard: number): boolean =>
      !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === standard);
    if (redirect.type === 'Redirect' && redirect.operator.includes('>')) {
      const write = openOutput(redirect, shell);
      if (isOn(1) && redirect.operator !== '<>') takeOutput = write;
    } else {
      const stream = openInput(redirect, shell);
      if (isOn(0)) shell.stdin = { stream };
    }
  }
  const result = run();
  shell.stdin = stdin;
  takeOutput?.(exactText(result.output));
  return takeOutput ? { ok: result.ok, output: '' } : result;
}

function openOutput({ operator, target }: Redirect, shell: Shell): (text: string) => void {
  const [file, ...others] = target ? expandWord(target, shell) : [];
  const copiesDescriptor = operator === '>&' && /^[\d-]/.test(file ?? '');
  // With more than one word the shell gives up: "ambiguous redirect".
  if (file === undefined || others.length > 0 || copiesDescriptor) return () => {};
  return openFile(shell, file, operator.endsWith('>>') || operator === '<>');
}

function openInput(redirect: Redirection, shell: Shell): Stream {
  if (redirect.type === 'HereDoc') return expandHeredoc(redirect, shell);
  if (!redirect.target) return UNKNOWN;
  const [part] = redirect.target.parts ?? [];
  if (part?.type === 'ProcessSubstitution') return substitute(part.script, shell);
  const text = expandText(redirect.target, shell);
  if (redirect.type === 'HereString') return `${text}\n`;
  return text === '/dev/null' ? '' : shell.contentOf(text);
}
