import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: process.env.CI ? ['default', './test/support/no-skips-reporter.ts'] : ['default'],
    // Many tests wait for servers, so one more than the cores of a small machine.
    maxWorkers: 3,
    // Loading and compiling the engine again for each file would take longer than most files do.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
