import { Command } from 'commander';
import { createWorkerApp } from '../http/worker-app.js';
import { listen } from './listen.js';
import { createLog } from './log.js';
import { addOptions, openConfiguredService, type ProcessOptions, processOptions } from './process-options.js';

async function work(options: ProcessOptions): Promise<void> {
  const log = createLog(options.logLevel);
  const service = await openConfiguredService(options, log, true);
  const url = await listen(service, options, (lifecycle, registry) => createWorkerApp(lifecycle, registry, log));
  console.log(`A Dogear worker is listening on ${url}`);
}

export function workerCommand(): Command {
  const command = new Command('worker').description('Run exports, and serve only probes and metrics.');
  return addOptions(command, processOptions(4681)).action(work);
}
