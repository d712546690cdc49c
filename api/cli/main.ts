#!/usr/bin/env node
import { Command } from 'commander';
import { DogearError } from '../../src/types/errors.js';
import { exportCommand } from './export.js';
import { loadCommand } from './load.js';
import { serveCommand } from './serve.js';
import { syncPostgresCommand } from './sync-postgres.js';
import { workerCommand } from './worker.js';

try {
  await new Command('dogear')
    .description('A resumable SQL query service.')
    .addCommand(serveCommand())
    .addCommand(workerCommand())
    .addCommand(loadCommand())
    .addCommand(exportCommand())
    .addCommand(syncPostgresCommand())
    .parseAsync();
} catch (error) {
  const cause = error instanceof DogearError && error.cause instanceof Error ? `: ${error.cause.message}` : '';
  console.error(`dogear: ${(error as Error).message}${cause}`);
  process.exit(1);
}
