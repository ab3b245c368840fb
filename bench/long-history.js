// Whether the after-hook and `blame` cost more on the 200th version of a large lock file than on its second.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { checkoutWith } from './support/checkout.js';
import {
  CLI,
  execute,
  inScratch,
  interleave,
  PACKAGE,
  peakMegabytes,
  ratioRow,
  scaled,
} from './support/measure.js';

const VERSIONS = scaled(200, 2);
const PACKAGES = scaled(40_000);
/** Each version updates this many packages, all over the file. */
const UPDATED = 200;
const ROUNDS = 3;
const MAX_MEGABYTES = 400;

/** A file of 200,000 lines, which two agents update in turn with a command. */
function lockFile(checkout, name) {
  const entry = (index, version) => {
    const hash = createHash('sha1').update(`${index} ${version}`).digest('base64');
    return `"package-${index}@^1":\n  version "1.${version}.0"\n  integrity sha1-${hash}\n  optional false\n\n`;
  };
  const entries = Array.from({ length: PACKAGES }, (_, index) => entry(index, 0));
  let version = 0;
  const payload = (event) => {
    const fields = JSON.parse(checkout.payload(event, 'Bash', { command: './update' }, `${name}-${version}`));
    return JSON.stringify({ ...fields, session_id: fields.session_id.replace(/.$/, version % 2) });
  };
  return {
    /** Writes the next version within a call, and returns the input of the call's after-hook. */
    update() {
      version++;
      checkout.send(payload('PreToolUse'));
      for (let n = 0; n < UPDATED; n++) {
        const index = createHash('sha1').update(`${version} ${n}`).digest().readUInt32BE() % PACKAGES;
        entries[index] = entry(index, version);
      }
      fs.writeFileSync(`${checkout.root}/${name}`, entries.join(''));
      return payload('PostToolUse');
    },
    name,
  };
}

/** A process inherits its parent's peak through exec, so a shell goes between them. */
function hookMegabytes({ options }, input) {
  const [probe, result] = ['hook-peak.cjs', 'hook-peak'].map((name) => `${options.env.HOME}/${name}`);
  const save = `require('node:fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS))`;
  fs.writeFileSync(probe, `process.on('exit', () => ${save});`);
  const hook = [process.execPath, '-r', probe, `${PACKAGE}dist/hook.cjs`, 'claude'];
  execute('sh', ['-c', '"$@"; exit', 'sh', ...hook], { ...options, input });
  return Math.round((Number(fs.readFileSync(result, 'utf8')) * 1024) / 1e6);
}

export function run() {
  return inScratch((scratch) => {
    // Without the server, each hook is a process whose time and memory are its own.
    scratch.env.SESSION_GUARD_SERVER = 'off';
    const checkout = checkoutWith(scratch, 'long-history', 1);
    const { options, send } = checkout;
    const old = lockFile(checkout, 'old.lock');
    for (let version = 1; version < VERSIONS; version++) send(old.update());
    let young;
    const secondVersion = (round) => {
      young = lockFile(checkout, `young-${round}.lock`);
      send(young.update());
      return young.update();
    };
    const blameOf = (file) => ({
      run: () =>
        execute('sh', ['-c', '"$@" | tail -n 3', 'sh', process.execPath, CLI, 'blame', file().name], options),
      expect: /claude/,
    });
    const ms = interleave(
      {
        youngHook: { prepare: secondVersion, run: send },
        youngBlame: blameOf(() => young),
        oldHook: { prepare: () => old.update(), run: send },
        oldBlame: blameOf(() => old),
      },
      ROUNDS,
    );
    const megabytes = {
      'the after-hook': hookMegabytes(checkout, old.update()),
      '`blame`': peakMegabytes(['blame', old.name], options),
    };
    const subject = `version ${VERSIONS} of a 200,000-line file`;
    return [
      ratioRow(`the after-hook, ${subject}`, ms.oldHook, ms.youngHook, 'the second', 1.5),
      ratioRow(`\`blame\`, ${subject}`, ms.oldBlame, ms.youngBlame, 'the second', 1.5),
      ...Object.entries(megabytes).map(([name, peak]) => ({
        work: `memory of ${name}, the same`,
        figure: `${peak} MB`,
        target: `≤ ${MAX_MEGABYTES} MB`,
        met: peak <= MAX_MEGABYTES,
      })),
    ];
  });
}
