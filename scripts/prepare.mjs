// Builds the package when npm packs it, or installs it from a folder or from git.
//
// For a git URL, npm clones the repository and runs a second `npm install` there to fetch the build tools. Under
// `npm install -g` that one inherits `--global`: it fetches nothing, and links the clone, which is about to be
// deleted, into the place of the real install. Both are put right here. `bundleDependencies` in package.json is
// the other half: without it, the first npm would be unpacking dependencies into that place at the same time.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const GLOBAL_SETTING = /^npm_config_(global|location)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GLOBAL_SETTING.test(name)));
const npm = (args) => execSync(`npm ${args} --global=false`, { env, stdio: ['ignore', 2, 2] });
const inNpmClone = /[\\/]_cacache[\\/]tmp[\\/]git-clone/.test(process.cwd());

if (inNpmClone) unlinkClone();
if (!fs.existsSync('node_modules/esbuild')) npm('ci --include=dev --ignore-scripts --no-audit --no-fund');
// npm prepares its clone twice, and one build is enough.
if (!inNpmClone || !fs.existsSync('dist/lib/index.js')) npm('run build');

function unlinkClone() {
  const lib = process.platform === 'win32' ? '' : 'lib';
  const place = path.join(env.npm_config_global_prefix ?? '', lib, 'node_modules', 'session-guard');
  if (!fs.existsSync(place) || fs.realpathSync(place) !== fs.realpathSync('.')) return;
  fs.unlinkSync(place);
  fs.mkdirSync(place);
}
