import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { PACKAGE } from '../../support/scratch.js';

const setting = (name) => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();

/** What npm needs to reach the registry as this machine does. Only npm gets it. */
const REGISTRY_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name)),
  ),
  ...Object.fromEntries(
    ['userconfig', 'registry', 'cache'].map((name) => [`npm_config_${name}`, setting(name)]),
  ),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  npm_config_prefer_offline: 'true',
};

/** Commits the working tree to a repository of its own and packs a clone of that, so npm never touches the checkout. */
export function publish() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-source-')));
  const env = { HOME: folder, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, ...REGISTRY_ENV };
  const run = (cwd, program, ...args) =>
    execFileSync(program, args, { cwd: path.resolve(folder, cwd), env, encoding: 'utf8', stdio: 'pipe' });
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE,
  });
  for (const file of String(listed).split('\0')) {
    if (file && fs.existsSync(`${PACKAGE}/${file}`))
      fs.cpSync(`${PACKAGE}/${file}`, `${folder}/repository/${file}`);
  }
  run('repository', 'git', 'init', '--quiet');
  run('repository', 'git', 'add', '.');
  run(
    'repository',
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '-qm',
    'Source',
  );
  run('.', 'git', 'clone', '--quiet', 'repository', 'clone');
  const tarball = run('clone', 'npm', 'pack', '--silent').trim().split('\n').at(-1);
  return { folder, tarball: `${folder}/clone/${tarball}`, 'git URL': `git+file://${folder}/repository` };
}

/** Takes the checkout's executables off the PATH, and makes `<base>/prefix` npm's global prefix. */
export function withoutCheckout(box) {
  box.env.PATH = `${box.base}/prefix/bin:${path.dirname(process.execPath)}:/usr/bin:/bin`;
  box.write('package.json', { name: 'project', private: true, type: 'module' });
  return box;
}

export async function npm(box, ...args) {
  const env = { ...REGISTRY_ENV, npm_config_prefix: `${box.base}/prefix` };
  const { code, stdout, stderr } = await box.run('npm', args, { env });
  expect(code, (stdout + stderr).slice(-4000)).toBe(0);
}
