// The entry of dist/launcher.cjs: runs a bundle of the CLI from the V8 code cache that the build left beside it.
// Parsing the bundle would take a third of a quick command, and Node 20 has no compile cache of its own.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';
import { ignoringErrors } from '../../lib/errors.js';

type Bundle = 'cli' | 'glance' | 'recall';
type Program = typeof import('./main.js');

export function launch(argv: string[]): Promise<void> {
  const file = fileOf(bundleFor(argv));
  const cachedData = ignoringErrors(() => fs.readFileSync(cacheOf(file)));
  return evaluate(compile(file, cachedData), file).main(argv);
}

/** For the build, which writes each bundle and its cache together: V8 ties the two by the source's length alone. */
export function saveCaches(): void {
  for (const file of (['cli', 'glance', 'recall'] as const).map(fileOf)) {
    const script = compile(file);
    // The cache holds only functions that have run.
    evaluate(script, file);
    fs.writeFileSync(cacheOf(file), script.createCachedData());
  }
}

function bundleFor([command = '', ...rest]: string[]): Bundle {
  // Shell prompts run these two all the time, so their plain forms have a bundle that holds no other command.
  if (/^status(line)?$/.test(command) && rest.every((word) => word === '--json')) return 'glance';
  return command === 'recall' ? 'recall' : 'cli';
}

function fileOf(bundle: Bundle): string {
  return fileURLToPath(new URL(`${bundle}.cjs`, import.meta.url));
}

/** Under another Node than the one that built the package there is no such file, and the bundle is parsed. */
function cacheOf(file: string): string {
  return `${file}.${process.version}-${process.platform}-${process.arch}.cache`;
}

function compile(file: string, cachedData?: Buffer): vm.Script {
  const source = `(function(module,exports,require,__filename){${fs.readFileSync(file, 'utf8')}\n})`;
  return new vm.Script(source, { filename: file, cachedData });
}

function evaluate(script: vm.Script, file: string): Program {
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, createRequire(file), file);
  return bundle.exports as Program;
}
