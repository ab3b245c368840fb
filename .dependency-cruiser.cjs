/** Each folder of src/, and the others that it may import. */
const MAY_IMPORT = {
  core: [],
  store: ['core'],
  hosts: ['core'],
  install: ['core', 'store', 'hosts'],
  history: ['core', 'store'],
  report: ['core', 'store', 'history'],
  guard: ['core', 'store', 'hosts', 'install', 'history', 'report'],
  api: ['core', 'store', 'install', 'history', 'report', 'guard'],
  cli: ['core', 'store', 'hosts', 'install', 'history', 'report', 'guard'],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `direction-${folder}`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
    })),
    {
      name: 'no-io-in-core-or-hosts',
      severity: 'error',
      from: { path: '^src/(core|hosts)/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?path(/posix)?$' },
    },
    {
      name: 'hook-loads-neither-commander-nor-execa',
      severity: 'error',
      from: { path: '^src/entry/cli/hook-main\\.ts$' },
      to: { path: 'node_modules/(commander|execa)/', reachable: true },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
