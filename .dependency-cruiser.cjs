/** The folders of src/. Each may import only from those before it. */
const ORDER = [
  'lib',
  'workspace',
  'server',
  'hosts',
  'shell',
  'agents',
  'sessions',
  'claims',
  'writes',
  'history',
  'changes',
  'kept',
  'protect',
  'recall',
  'continuity',
  'lifecycle',
  'forget',
  'spawn',
  'install',
  'handoff',
  'repair',
  'insight',
  'hooks',
  'entry',
];

/** Files that hold policy or translation, and so are functions of their arguments alone. */
const PURE = [
  '^src/(lib|shell)/',
  '/rules(/|\\.ts$)',
  '^src/hosts/(adapter|payload|tools|wiring)\\.ts$',
  '^src/hosts/[^/]+/(wording|index)\\.ts$',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...ORDER.map((folder, index) =>
      forbid(
        `import-order-${folder}`,
        { path: `^src/${folder}/` },
        { path: '^src/', pathNot: `^src/(${ORDER.slice(0, index + 1).join('|')})/` },
      ),
    ),
    forbid('folder-has-a-place-in-the-order', { path: `^src/(?!(${ORDER.join('|')})/)[^/]+/` }, {}),
    forbid(
      'pure-files-do-no-io',
      { path: PURE },
      { dependencyTypes: ['core'], pathNot: '^(node:)?(path(/posix)?|async_hooks|url)$' },
    ),
    forbid(
      'hook-loads-neither-commander-nor-execa',
      { path: '^src/entry/hook/(main|handler|server)\\.ts$' },
      { path: 'node_modules/(commander|execa)/', reachable: true },
    ),
    forbid(
      'clients-are-reached-through-the-registry',
      // The Agent SDK's front end serves one client only.
      { path: '^src/', pathNot: ['^src/hosts/(registry\\.ts$|[^/]+/)', '^src/entry/agent-sdk/'] },
      { path: '^src/hosts/[^/]+/' },
    ),
    forbid(
      'a-client-knows-no-other',
      { path: '^src/hosts/([^/]+)/' },
      { path: '^src/hosts/([^/]+/|(registry|histories)\\.ts$)', pathNot: '^src/hosts/$1/' },
    ),
    forbid('installer-has-no-cycles-of-types', { path: '^src/install/' }, { circular: true }),
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
