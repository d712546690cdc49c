#!/usr/bin/env node
import { Command } from 'commander';
import { DogearError } from '../../src/types/errors.js';

const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  serve: async () => (await import('./serve.js')).serveCommand(),
  worker: async () => (await import('./worker.js')).workerCommand(),
  load: async () => (await import('./load.js')).loadCommand(),
  export: async () => (await import('./export.js')).exportCommand(),
  'sync-postgres': async () => (await import('./sync-postgres.js')).syncPostgresCommand(),
};

try {
  const program = new Command('dogear').description('A resumable SQL query service.');
  // Loading them all would take longer than some take to run.
  const named = process.argv[2];
  for (const load of Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]] : Object.values(COMMANDS))
    program.addCommand(await load());
  await program.parseAsync();
} catch (error) {
  const cause = error instanceof DogearError && error.cause instanceof Error ? `: ${error.cause.message}` : '';
  console.error(`dogear: ${(error as Error).message}${cause}`);
  process.exit(1);
}
