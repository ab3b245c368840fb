// Bundles the CLI and the hook, and writes the config's JSON Schema. `tsc` builds the library beside them.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

fs.rmSync('dist', { recursive: true, force: true });

// One CommonJS file starts faster than any tree of modules, and a dynamic import in it still runs lazily.
const bundle = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: { js: '"use strict";const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
  logLevel: 'warning',
};

await build({ ...bundle, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.cjs', external: ['execa'] });
await build({ ...bundle, entryPoints: ['src/cli/hook-main.ts'], outfile: 'dist/hook.cjs' });

const { outputFiles } = await build({
  ...bundle,
  entryPoints: ['src/core/config-json-schema.ts'],
  write: false,
});
const schemaModule = { exports: {} };
new Function('module', 'require', '__filename', outputFiles[0].text)(
  schemaModule,
  createRequire(import.meta.url),
  '/',
);
fs.writeFileSync(
  'dist/config.schema.json',
  `${JSON.stringify(schemaModule.exports.configJsonSchema(), null, 2)}\n`,
);
