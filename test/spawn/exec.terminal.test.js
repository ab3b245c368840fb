import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

describe('exec', () => {
  test('gives the child the terminal, and one Ctrl-C reaches it once', async () => {
    const box = scratch();
    await box.start();
    const child = `let n = 0; process.on('SIGINT', () => ++n === 1 && setTimeout(() => process.exit(40 + n), 500));
      console.log('tty', process.stdin.isTTY); setInterval(() => {}, 1000);`;
    box.write('child.js', child);
    const tty = terminal(box, 'exec session-guard exec -- node child.js');
    await tty.waitFor('true');
    tty.type('\x03');
    expect((await tty.done).code).toBe(41);
  });
});
