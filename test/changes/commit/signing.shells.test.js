import { expect, test } from 'vitest';
import { CART, team } from './team.js';

/** Ann has an edit to commit, in a repository that signs with a new SSH key. */
function signingWithSsh() {
  const all = team();
  const { ws, box, ann } = all;
  ws.sh(`ssh-keygen -q -t ed25519 -N '' -f ~/key
    echo "$(git log -1 --format=%ce) $(cat ~/key.pub)" > ~/signers
    git config gpg.format ssh
    git config gpg.ssh.allowedSignersFile ~/signers
    git config user.signingKey ~/key
    git config commit.gpgSign true`);
  ann.edit('cart.js', '0.2', 'RATE');
  return { ...all, commit: () => box.cli(['commit', '--agent', 'ann', '-m', 'Use the rate']) };
}

test('git verifies the SSH signature, which covers what a hook has changed', async () => {
  const { box, hook, commit } = signingWithSsh();
  hook('commit-msg', 'echo "Checked: yes" >> "$1"');
  expect((await commit()).code).toBe(0);
  expect(box.git('log', '-1', '--format=%G? %s%n%(trailers:key=Checked)').trim()).toBe(
    'G Use the rate\nChecked: yes',
  );
});

test('without the key, nothing is committed and the cause is shown', async () => {
  const { ws, commit, committed, status } = signingWithSsh();
  ws.sh('rm ~/key ~/key.pub');
  const { code, stderr } = await commit();
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/nothing was committed.*No such file/s);
  expect([committed('cart.js'), status()]).toEqual([CART, ' M cart.js\n']);
});
