// Builds all of dist/ but the library, which `tsc` puts beside it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { slimClients } from './slim-clients.mjs';
import { deferredModules, sharedBuiltins } from './start-up-plugins.mjs';

// One CommonJS file starts faster than any tree of modules, and a dynamic import in it still runs lazily.
const BUNDLE = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  // A real `import()` would start Node's module loader, even for a built-in.
  supported: { 'dynamic-import': false },
  plugins: [sharedBuiltins, deferredModules],
  // It is large and seldom needed, and its non-ASCII text would make a whole bundle slower to read.
  alias: { 'markdown-it': './markdown-it.cjs' },
  external: ['./markdown-it.cjs'],
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
  define: { 'import.meta.url': 'importMeta.url', 'import.meta.dirname': 'importMeta.dirname' },
  banner: {
    js: '"use strict";const importMeta={get url(){return require("node:url").pathToFileURL(__filename).href},get dirname(){return require("node:path").dirname(__filename)}};',
  },
};

const PROGRAMS = {
  // Only a few commands use execa or the MCP SDK, and the rest should not have to parse them.
  'cli.cjs': {
    entryPoints: ['src/entry/cli/main.ts'],
    alias: { ...BUNDLE.alias, execa: './execa.cjs' },
    external: [...BUNDLE.external, './execa.cjs'],
    plugins: [swap('src/entry/mcp/sdk.ts', { path: './mcp-sdk.cjs', external: true })],
  },
  'prune.cjs': { entryPoints: ['src/entry/prune.ts'] },
  'snapshot.cjs': { entryPoints: ['src/entry/snapshot.ts'] },
  'markdown-it.cjs': {
    stdin: { contents: "module.exports = require('markdown-it')", resolveDir: '.' },
    alias: {},
  },
  'execa.cjs': { entryPoints: ['execa'] },
  'mcp-sdk.cjs': { entryPoints: ['src/entry/mcp/sdk.ts'] },
  // The same entry without the parser and what it leads to: `status` and `statusline` alone.
  'glance.cjs': {
    entryPoints: ['src/entry/cli/main.ts'],
    slim: true,
    without: [
      'src/entry/cli/parser.ts',
      'src/entry/cli/watch-agents.ts',
      ...commandsOtherThan('status.ts', 'statusline.ts'),
    ],
    plugins: [
      swap('src/insight/check-wiring.ts', { path: './check-wiring.cjs', external: true }, 'require-call'),
    ],
  },
  // It needs the parts of the clients that glance.cjs leaves out.
  'check-wiring.cjs': { entryPoints: ['./src/insight/check-wiring.ts'] },
  'recall.cjs': { entryPoints: ['src/entry/cli/main.ts'], without: commandsOtherThan('recall.ts') },
  'launcher.cjs': { entryPoints: ['src/entry/cli/launcher.ts'] },
  'hook.cjs': { entryPoints: ['src/entry/hook/main.ts'] },
  'server.cjs': { entryPoints: ['src/entry/hook/server.ts'] },
  // Short names make for less to read. The CLI keeps its names, for the sake of stack traces.
  'handler.cjs': { entryPoints: ['src/entry/hook/handler.ts'], minifyIdentifiers: true },
};

/** What a bundle can leave out if it runs only the commands of one file. */
function commandsOtherThan(...kept) {
  const others = fs.readdirSync('src/entry/operations').filter((name) => !kept.includes(name));
  return [
    'src/entry/cli/complete.ts',
    'src/entry/mcp/server.ts',
    ...others.map((name) => `src/entry/operations/${name}`),
  ];
}

/** Keeps lazily imported source files out of a bundle. A file that has moved fails the build. */
function leaveOut(files) {
  const imported = new Set(files.map((file) => fs.realpathSync(file).replace(/ts$/, 'js')));
  return {
    name: 'leave-out',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ path: name, resolveDir, kind }) =>
        kind === 'dynamic-import' && imported.has(path.join(resolveDir, name))
          ? { external: true }
          : undefined,
      );
    },
  };
}

/** Resolves every import of a source file, or those of one kind, to something else. */
function swap(file, replacement, onlyKind) {
  const imported = fs.realpathSync(file).replace(/ts$/, 'js');
  return {
    name: 'swap',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ path: name, resolveDir, kind }) =>
        path.join(resolveDir, name) === imported && kind === (onlyKind ?? kind) ? replacement : undefined,
      );
    },
  };
}

async function bundlePrograms() {
  const results = await Promise.all(
    Object.entries(PROGRAMS).map(([name, { without = [], plugins = [], slim, ...options }]) =>
      build({
        ...BUNDLE,
        ...options,
        plugins: [leaveOut(without), ...plugins, ...(slim ? [slimClients] : []), ...BUNDLE.plugins],
        outfile: `dist/${name}`,
      }),
    ),
  );
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

/** The report's page. `report` copies these into its file as text, so no command loads their code. */
async function bundlePage() {
  const folder = 'src/insight/report/page';
  const { metafile } = await build({
    entryPoints: [`${folder}/main.ts`, `${folder}/styles/index.css`].map((file) => ({
      in: file,
      out: 'page',
    })),
    outdir: 'dist/page',
    bundle: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  fs.copyFileSync(`${folder}/body.html`, 'dist/page/body.html');
  return Object.keys(metafile.inputs);
}

/** The code that runs inside a client. `init` copies it into a project, so it stays readable. */
async function bundlePlugins() {
  const { metafile } = await build({
    entryPoints: fs
      .readdirSync('src/hosts')
      .map((name) => ({ in: `src/hosts/${name}/plugin/main.ts`, out: name }))
      .filter((entry) => fs.existsSync(entry.in)),
    outdir: 'dist/plugins',
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'es2023',
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}

/** The licence of every package that has code in a bundle. */
function writeNotices(inputs) {
  const folders = inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled, but has no licence file to pass on`);
    return `${name} ${version} (${license})\n\n${fs.readFileSync(path.join(folder, file), 'utf8').trim()}\n`;
  });
  const heading = 'The bundles in this folder hold code from these packages.\n';
  fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', [heading, ...notices].join(`\n${'-'.repeat(80)}\n`));
}

async function writeConfigSchema() {
  const entry = {
    entryPoints: ['src/workspace/config-json-schema.ts'],
    format: 'esm',
    plugins: [],
    banner: {},
    write: false,
  };
  const [{ contents }] = (await build({ ...BUNDLE, ...entry })).outputFiles;
  const { configJsonSchema } = await import(
    `data:text/javascript;base64,${Buffer.from(contents).toString('base64')}`
  );
  fs.writeFileSync('dist/config.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
}

/** A bundle that finds no code cache saves one of the functions that it ran, so each is given typical work here. */
function warmCodeCaches() {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-build-')));
  const workspace = path.join(home, 'workspace');
  fs.mkdirSync(workspace);
  try {
    const options = { cwd: workspace, env: { HOME: home, PATH: process.env.PATH }, stdio: 'pipe' };
    execFileSync(process.execPath, [path.resolve('scripts/typical-work.mjs')], options);
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

fs.rmSync('dist', { recursive: true, force: true });
writeNotices((await Promise.all([bundlePrograms(), bundlePage(), bundlePlugins()])).flat());
await writeConfigSchema();
warmCodeCaches();
