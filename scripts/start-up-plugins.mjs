// Two things that cost a hook several milliseconds, and that source meant for any module loader cannot avoid.

const isOurs = (importer) => !importer.includes('node_modules');

/** For each `import fs from 'node:fs'`, esbuild would copy every property of `fs` into a new object. */
export const sharedBuiltins = {
  name: 'shared-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:(fs|os|path|vm)$/ }, ({ path, importer, namespace, kind }) => {
      const shared = namespace === 'file' && kind === 'import-statement' && isOurs(importer);
      return shared ? { path, namespace: 'builtin' } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `export default require(${JSON.stringify(path)});`,
    }));
  },
};

/** The plain functions of a module. Classes and constants cannot be deferred. */
async function functionsOf(name) {
  const exported = Object.entries(await import(name));
  return exported.flatMap(([key, value]) => (typeof value === 'function' && /^[a-z]/.test(key) ? key : []));
}

/** Modules that few calls need, with the functions that each may be imported for. Importing anything else fails the build. */
const DEFERRED = [
  { filter: /^node:crypto$/, names: await functionsOf('node:crypto') },
  { filter: /^node:zlib$/, names: await functionsOf('node:zlib') },
  { filter: /^node:child_process$/, names: ['execFileSync', 'spawn', 'spawnSync'] },
  { filter: /^node:net$/, names: ['connect', 'createServer'] },
  { filter: /^node:module$/, names: ['createRequire'] },
  { filter: /^picomatch$/, names: ['default'] },
  { filter: /^unbash$/, names: ['parse', 'forEachChild'] },
  { filter: /^markdown-it$/, names: ['default'] },
  { filter: /^semver\/functions\//, names: ['default'] },
  { filter: /^string-width$/, names: ['default'] },
  { filter: /^jsonc-parser$/, names: await functionsOf('jsonc-parser') },
  { filter: /\/config\/parse\.js$/, names: ['parseConfig', 'saferConfig'] },
  { filter: /\/check-wiring\.js$/, names: ['checkWiring'] },
];

/** Runs a deferred module at the first call, not at start-up. Its callers are synchronous, so cannot `import()`. */
export const deferredModules = {
  name: 'deferred-modules',
  setup(build) {
    for (const { filter, names } of DEFERRED) {
      build.onResolve({ filter }, ({ path, importer, resolveDir, namespace, kind }) =>
        namespace === 'file' && kind === 'import-statement' && isOurs(importer)
          ? { path, namespace: 'deferred', pluginData: { names, resolveDir } }
          : undefined,
      );
    }
    build.onLoad({ filter: /./, namespace: 'deferred' }, ({ path, pluginData: { names, resolveDir } }) => {
      const wrappers = names.map((name, index) => {
        const loaded = `require(${JSON.stringify(path)})`;
        // The default export of a CommonJS module is the module itself.
        const real = name === 'default' ? `(${loaded}.default ?? ${loaded})` : `${loaded}.${name}`;
        return `const call${index} = (...args) => ${real}(...args); export { call${index} as ${name} };`;
      });
      return { contents: wrappers.join('\n'), resolveDir };
    });
  },
};
