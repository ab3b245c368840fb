import { expect, test, vi } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { terminal } from '../../support/terminal.js';

const ODD_ID = "session-odd $(touch ran) it's:x";

/** In each shell the commands become functions that write down the words that Tab left on the line. */
const POSIX_SPY = `session-guard() { if [ "$1" = __complete ]; then command session-guard "$@"; else printf '%s|' "$@" >>"$HOME/ran"; echo >>"$HOME/ran"; fi; }
session-closeout() { session-guard closeout "$@"; }
PS1='ready> '`;
const SHELLS = {
  bash: ['.bashrc', `eval "$(session-guard completion bash)"\n${POSIX_SPY}`],
  zsh: ['.zshrc', `autoload -Uz compinit; compinit -u\neval "$(session-guard completion zsh)"\n${POSIX_SPY}`],
  fish: [
    '.config/fish/config.fish',
    `session-guard completion fish | source
function session-guard; if test "$argv[1]" = __complete; command session-guard $argv; else; printf '%s|' $argv >>~/ran; echo >>~/ran; end; end
function session-closeout; session-guard closeout $argv; end
function fish_prompt; echo -n 'ready> '; end`,
  ],
};

test.each(Object.keys(SHELLS))('Tab completes in %s', async (shell) => {
  const box = scratch();
  const id = await box.start('login bug');
  box.write(`sessions/${id}/artifacts/docs/plan.md`, '');
  box.write(`sessions/${ODD_ID}/metadata.json`, { status: 'completed' });
  box.write('other place/sessions/session-far/metadata.json', { status: 'completed' });
  box.write('readme.txt', '');
  const [file, text] = SHELLS[shell];
  box.write(`${box.home}/${file}`, `${text}\n`);
  box.write(`${box.home}/ran`, '');
  // Without this folder, fish sets a process to reading every manual page.
  box.write(`${box.home}/.local/share/fish/generated_completions/.keep`, '');

  const cases = [
    ['session-guard statusl\t', 'statusline|'],
    ['session-guard stats --si\t', 'stats|--since|'],
    ['session-guard completion z\t', 'completion|zsh|'],
    ['session-guard show session-2\t', `show|${id}|`],
    ['session-guard resume login\t', `resume|${id}|`],
    ['session-closeout session-2\t', `closeout|${id}|`],
    ['session-guard show session-o\t', `show|${ODD_ID}|`],
    ['session-guard -C "other place" log s\t', '-C|other place|log|session-far|'],
    ['session-guard env --shell po\t', 'env|--shell|powershell|'],
    ['session-guard history export --format j\t', 'history|export|--format|jsonl|'],
    ['session-guard init --host=ge\t', 'init|--host=gemini|'],
    ['session-guard next --carry=\t', 'next|--carry=docs/plan.md|'],
    ['session-guard --directory="other place" log s\t', '--directory=other place|log|session-far|'],
    ['session-guard next --carry d\t', 'next|--carry|docs/plan.md|'],
    ['session-guard next --note-file rea\t', 'next|--note-file|readme.txt|'],
  ];
  const tty = terminal(box, `exec ${shell} -i`, { env: { TERM: 'vt100' } });
  await tty.waitFor('ready> ');
  const ran = () => box.read(`${box.home}/ran`).split('\n').slice(0, -1);
  for (const [index, [keys, words]] of cases.entries()) {
    tty.type(`${keys}\n`);
    await vi.waitFor(() => expect(ran()).toHaveLength(index + 1), { timeout: 60_000 });
    expect(ran()[index]).toBe(words);
  }
  tty.type('exit\n');
  await tty.done;
  expect(box.exists('ran')).toBe(false);
});
