// Runs one of the large bundles in dist/ from a V8 code cache beside it. Parsing the bundle would take a third of a
// quick command or a hook, and Node 20 has no compile cache of its own.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';
import { ignoringErrors } from '../lib/errors.js';

/**
 * The build leaves a cache for the Node that ran it. Under another Node the first process saves one as it exits, if it
 * may write there. V8 ties a cache to its source by length alone, but a build or an upgrade replaces the whole folder.
 */
export function loadBundle<Exports>(name: string, { savesCache = true } = {}): Exports {
  const file = path.join(import.meta.dirname, `${name}.cjs`);
  const cacheFile = `${file}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = ignoringErrors(() => fs.readFileSync(cacheFile));
  const changedAt = (): number => fs.statSync(file).ctimeMs;
  const loaded = cachedData ? undefined : changedAt();
  const script = new vm.Script(asFunction(file), { filename: file, cachedData });
  // At the exit, since a cache holds only the functions that have run.
  if (!cachedData && savesCache)
    process.once('exit', () => ignoringErrors(() => changedAt() === loaded && saveCache(script, cacheFile)));

  const bundle = { exports: {} };
  // Making a real `require` loads Node's ES module loader, which a bundle that needs only built-ins can do without.
  const require = (name: string): unknown => process.getBuiltinModule(name) ?? createRequire(file)(name);
  script.runInThisContext()(bundle, bundle.exports, require, file);
  return bundle.exports as Exports;
}

/** Put together in a buffer, since joining strings this long costs a millisecond and a garbage collection. */
function asFunction(file: string): string {
  const [head, tail] = ['(function(module,exports,require,__filename){', '\n})'];
  const descriptor = fs.openSync(file, 'r');
  const source = Buffer.allocUnsafe(head.length + fs.fstatSync(descriptor).size + tail.length);
  source.write(head);
  fs.readSync(descriptor, source, { offset: head.length });
  fs.closeSync(descriptor);
  source.write(tail, source.length - tail.length);
  return source.toString();
}

function saveCache(script: vm.Script, cacheFile: string): void {
  const temporary = `${cacheFile}.${process.pid}`;
  const descriptor = fs.openSync(temporary, 'wx');
  try {
    fs.writeFileSync(descriptor, script.createCachedData());
    // V8 trusts these bytes, so a power cut must not leave half of them.
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(temporary, cacheFile);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
