/** The folders of src/. Each imports only those before it. */
const LAYERS = [
  'types',
  'vector',
  'codegen',
  'functions',
  'expressions',
  'storage',
  'plan',
  'sql',
  'optimizer',
  'operators',
  'runtime',
  'explain',
  'formats',
  'views',
  'tables',
  'cursors',
  'feeds',
  'exports',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid('no-unresolved', {}, { couldNotResolve: true }),
    forbid('no-development-dependencies', {}, { dependencyTypes: ['npm-dev'] }),
    forbid('engine-stands-alone', { path: '^src/' }, { path: '^(api|persistence)/' }),
    forbid(
      'engine-knows-no-io',
      { path: '^src/' },
      { path: '^(node:)?(fs|http|https|net|worker_threads)(/|$)|^node_modules/(express|ioredis|lmdb|piscina)/' },
    ),
    forbid('persistence-below-api', { path: '^persistence/' }, { path: '^api/' }),
    forbid('known-layers', { path: '^src/', pathNot: `^src/(${LAYERS.join('|')})/` }, {}),
    ...LAYERS.map((layer, at) =>
      forbid(
        `layer-${layer}`,
        { path: `^src/${layer}/` },
        { path: '^src/', pathNot: `^src/(${LAYERS.slice(0, at + 1).join('|')})/` },
      ),
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
