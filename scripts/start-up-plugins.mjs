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

/** Modules that few calls need, with the one function that each is imported for. */
const DEFERRED = [
  { filter: /^picomatch$/, name: 'default' },
  { filter: /\/config-file\.js$/, name: 'parseConfig' },
  { filter: /\/check-wiring\.js$/, name: 'checkWiring' },
];

/** Runs a deferred module at the first call, not at start-up. Its callers are synchronous, so cannot `import()`. */
export const deferredModules = {
  name: 'deferred-modules',
  setup(build) {
    for (const { filter, name } of DEFERRED) {
      build.onResolve({ filter }, ({ path, resolveDir, namespace }) =>
        namespace === 'file' ? { path, namespace: 'deferred', pluginData: { name, resolveDir } } : undefined,
      );
    }
    build.onLoad({ filter: /./, namespace: 'deferred' }, ({ path, pluginData: { name, resolveDir } }) => {
      const real = `require(${JSON.stringify(path)})${name === 'default' ? '' : `.${name}`}`;
      return {
        contents: `const call = (...args) => ${real}(...args); export { call as ${name} };`,
        resolveDir,
      };
    });
  },
};
