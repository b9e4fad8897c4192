// jest can't require an ES module as Node does, so these are compiled with our own code.
const ES_MODULES =
  'commander|env-paths|fast-check|is-network-error|is-safe-filename|p-limit|p-retry|pure-rand|yocto-queue';
const swc = ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'esnext' } }];

const common = {
  testMatch: ['**/*.test.ts'],
  setupFiles: ['<rootDir>/test/support/offline.ts'],
  transform: { '\\.ts$': swc, [`/node_modules/(${ES_MODULES})/`]: swc },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES})/)`],
};

module.exports = {
  projects: [
    {
      ...common,
      displayName: 'unit',
      roots: ['<rootDir>/test'],
      testPathIgnorePatterns: ['/test/e2e/', '/test/bench/'],
    },
    { ...common, displayName: 'e2e', roots: ['<rootDir>/test/e2e'] },
  ],
};
