import { vi } from 'vitest';

/** Runs a shell line on a real pseudo-terminal, which `script` from util-linux provides. */
export function terminal(box, line, options = {}) {
  const { child, done, output } = box.spawn(
    'script',
    ['--quiet', '--return', '--command', line, '/dev/null'],
    {
      ...options,
      env: { SHELL: '/bin/sh', TERM: 'xterm-256color', ...options.env },
    },
  );
  let seenUpTo = 0;
  return {
    done,
    output,
    type: (keys) => child.stdin.write(keys),
    /** Waits for text that has appeared since the last wait. */
    waitFor: (text) =>
      vi.waitFor(
        () => {
          const at = output().indexOf(text, seenUpTo);
          if (at < 0) throw new Error(`"${text}" is not on the terminal:\n${output()}`);
          seenUpTo = at + text.length;
        },
        { timeout: 60_000, interval: 20 },
      ),
  };
}
