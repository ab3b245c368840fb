// The entry of dist/hook-cached.cjs: runs the hook's bundle through V8's code cache. Parsing the bundle takes
// longer than anything that it then does, and Node 20 has no compile cache of its own.
// Usage: node hook-cached.cjs <host> <cache file> [<bundle>]. Loading costs by size, so the shim names the smallest
// bundle that can serve the call, and a cache for each kind of call.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';

/**
 * After more work than this V8 drops the code that ran early, and a cache saved then would lack it for good.
 * It is CPU time, so that a busy machine gets its caches too.
 */
const FULL_CACHE_MICROSECONDS = 1_000_000;

const [, launcher = '', , cacheFile = '', bundleName = 'hook'] = process.argv;
const bundleFile = path.join(path.dirname(launcher), `${bundleName}.cjs`);

const descriptor = fs.openSync(bundleFile, 'r');
const { size, mtimeMs } = fs.fstatSync(descriptor);
// V8 itself checks only the source's length, so the header names the exact bundle and engine.
const identity = `${process.version} ${process.arch} ${size} ${mtimeMs}\t`;
const { outcomes, cachedData } = readCache();
const script = new vm.Script(readSource(), { filename: bundleFile, cachedData });
const bundle: { exports: { outcome?: Promise<string> } } = { exports: {} };
script.runInThisContext()(bundle, bundle.exports, process.getBuiltinModule, bundleFile);

// The cache holds only functions that have run, so it is saved again after each new outcome.
void bundle.exports.outcome?.then((outcome) => {
  const known = script.cachedDataRejected ? [] : outcomes;
  if (!known.includes(outcome) && process.cpuUsage().user < FULL_CACHE_MICROSECONDS)
    saveCache([...known, outcome]);
  // All is written, and taking the engine down in good order costs as much as the decision did.
  process.exit(0);
});

/** Wrapped as Node wraps a module. The build sees to it that the bundle is ASCII, which spares decoding. */
function readSource(): string {
  const [opening, closing] = ['(function(module,exports,require,__filename){', '\n})'];
  const bytes = Buffer.allocUnsafeSlow(opening.length + size + closing.length);
  const end = bytes.write(opening) + fs.readSync(descriptor, bytes, opening.length, size, 0);
  return bytes.toString('latin1', 0, end + bytes.write(closing, end));
}

function readCache(): { outcomes: string[]; cachedData?: Buffer } {
  try {
    const bytes = fs.readFileSync(
      fs.openSync(cacheFile, fs.constants.O_RDONLY | (fs.constants.O_NOFOLLOW ?? 0)),
    );
    const end = bytes.indexOf(0x0a);
    const header = bytes.toString('latin1', 0, end);
    if (!header.startsWith(identity)) return { outcomes: [] };
    return {
      outcomes: header.slice(identity.length).trim().split('\t'),
      cachedData: bytes.subarray(end + 1),
    };
  } catch {
    return { outcomes: [] };
  }
}

function saveCache(covered: string[]): void {
  const temporary = `${cacheFile}.${Math.random().toString(36).slice(2)}`;
  const header = `${identity}${covered.join('\t')}`;
  // V8 copies data that does not begin at a multiple of eight.
  const padded = Buffer.from(`${header.padEnd(Math.ceil((header.length + 1) / 8) * 8 - 1)}\n`);
  try {
    fs.mkdirSync(path.dirname(cacheFile), { recursive: true });
    // Flushed, since V8 trusts these bytes and a power cut must not leave half of them.
    fs.writeFileSync(temporary, Buffer.concat([padded, script.createCachedData()]), { flush: true });
    fs.renameSync(temporary, cacheFile);
  } catch {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}
