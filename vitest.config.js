import { defineConfig } from 'vitest/config';

// The timeouts only end a hang. Nothing here measures speed: that is the job of bench/.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.js'],
          exclude: ['test/clients/**', 'test/install/packaging/**'],
          setupFiles: ['test/support/setup.js'],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      {
        test: {
          name: 'clients',
          include: ['test/clients/**/*.test.js'],
          setupFiles: ['test/support/setup.js'],
          fileParallelism: false,
          // The clients' terminal interfaces sometimes drop a key. A fault of ours fails both tries.
          retry: 1,
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          name: 'install',
          include: ['test/install/packaging/**/*.test.js'],
          setupFiles: ['test/support/setup.js'],
          fileParallelism: false,
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
