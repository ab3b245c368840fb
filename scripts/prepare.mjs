// Builds the package when npm installs it from git, or packs it.
import { execSync } from 'node:child_process';
import fs from 'node:fs';

// Under `npm install -g <git url>` the npm that should fetch the build tools inherits `--global`, and fetches none.
const GLOBAL_SETTING = /^npm_config_(global|location|prefix)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GLOBAL_SETTING.test(name)));
const npm = (args) => execSync(`npm ${args} --global=false`, { env, stdio: ['ignore', 2, 2] });

if (!fs.existsSync('node_modules/esbuild')) npm('ci --include=dev --ignore-scripts --no-audit --no-fund');
npm('run build');
