// The entry of dist/hook-cached.cjs: runs the hook's bundle through V8's code cache. Parsing the bundle takes
// longer than anything that it then does, and Node 20 has no compile cache of its own.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';

interface HookBundle {
  /** Resolves to a name for the kind of call that it served. */
  served?: Promise<string>;
}

const [, launcher = '', , cacheFile = ''] = process.argv;
const bundleFile = path.join(path.dirname(launcher), 'hook.cjs');

const { size, mtimeMs } = fs.statSync(bundleFile);
// V8 itself checks only the source's length, so the header names the exact bundle and engine.
const identity = `${process.version} ${process.arch} ${size} ${mtimeMs} ${bundleFile.length}\t`;
const { kinds, cachedData } = readCache();
// The bundler writes ASCII only, which spares decoding.
const source = `(function(module,exports,require,__filename){${fs.readFileSync(bundleFile, 'latin1')}\n})`;
const script = new vm.Script(source, { filename: bundleFile, cachedData });
const bundle: { exports: HookBundle } = { exports: {} };
script.runInThisContext()(bundle, bundle.exports, process.getBuiltinModule, bundleFile);

// The cache holds only functions that have run, so it is saved again after each new kind of call.
void bundle.exports.served?.then((kind) => {
  const known = script.cachedDataRejected ? [] : kinds;
  if (!known.includes(kind)) saveCache([...known, kind]);
});

function readCache(): { kinds: string[]; cachedData?: Buffer } {
  try {
    const bytes = fs.readFileSync(cacheFile);
    const end = bytes.indexOf(0x0a);
    const header = bytes.toString('latin1', 0, end);
    if (!header.startsWith(identity)) return { kinds: [] };
    return { kinds: header.slice(identity.length).trim().split('\t'), cachedData: bytes.subarray(end + 1) };
  } catch {
    return { kinds: [] };
  }
}

function saveCache(served: string[]): void {
  const temporary = `${cacheFile}.${Math.random().toString(36).slice(2)}`;
  const header = `${identity}${served.join('\t')}`;
  // V8 copies data that does not begin at a multiple of eight.
  const padded = `${header.padEnd(Math.ceil((header.length + 1) / 8) * 8 - 1)}\n`;
  try {
    // Flushed, since V8 trusts these bytes and a power cut must not leave half of them.
    fs.writeFileSync(temporary, Buffer.concat([Buffer.from(padded, 'latin1'), script.createCachedData()]), {
      flush: true,
    });
    fs.renameSync(temporary, cacheFile);
  } catch {
    fs.rmSync(temporary, { force: true });
  }
}
