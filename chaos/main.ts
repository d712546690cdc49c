import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { removeFolder, scratchFolder } from '../test/support/processes.js';
import { obtainPrograms } from '../test/support/programs.js';
import { Client } from './client.js';
import { type Cluster, startCluster } from './cluster.js';
import { shortfalls } from './coverage.js';
import { Faults } from './faults.js';
import { Journal } from './journal.js';
import { FAULTS, schedule } from './schedule.js';
import { Workload } from './workload.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '200' },
    'plant-bug': { type: 'boolean', default: false },
  },
});
const [seed, faultCount] = [Number(values.seed), Number(values.faults)];
if (!Number.isSafeInteger(seed) || !Number.isInteger(faultCount) || faultCount < FAULTS.length || faultCount > 10_000) {
  console.error(`Usage: npm run chaos -- [--seed N] [--faults ${FAULTS.length}..10000] [--plant-bug]`);
  process.exit(2);
}

const limitMs = 300_000 + faultCount * 6000;
const journal = new Journal();
const folder = scratchFolder();
let cluster: Cluster | undefined;

function say(text: string): void {
  console.log(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${text}`);
}

function printCounts(): void {
  for (const what of [...journal.counts.keys()].sort())
    console.log(`${journal.counts.get(what)?.toLocaleString('en-US').padStart(12)}  ${what}`);
}

function fail(error: unknown): never {
  for (const { name, output } of cluster ? [...cluster.servers, ...cluster.workers] : [])
    console.error(`The end of the log of ${name}:\n${output.slice(-1000)}`);
  printCounts();
  console.error(error);
  say(`FAILED with seed ${seed}: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}

async function disturb(faults: Faults): Promise<void> {
  let applied = 0;
  for (const round of schedule(seed, faultCount)) {
    await Promise.all(round.map((fault) => faults.apply(fault)));
    say(`${(applied += round.length)} faults: ${round.map(({ kind }) => kind).join(', ')}`);
  }
}

async function run(): Promise<void> {
  const missing = obtainPrograms(['nginx', 'redis-server', 'minio']);
  if (missing.length > 0) throw new Error(`install ${missing.join(' and ')} first`);
  cluster = await startCluster(folder, values['plant-bug'], fail);
  say(`seed ${seed}: nginx, 3 servers, 2 workers, Redis with a replica and Sentinel, and S3 are up`);
  const workload = await Workload.prepare(new Client(cluster.url, journal), journal, folder);
  say('the undisturbed run is done, and DuckDB agrees with its files');

  const stop = new AbortController();
  await Promise.all([
    workload.run(seed, stop.signal),
    disturb(new Faults(cluster, journal, workload)).then(() => stop.abort()),
  ]);
  const low = shortfalls(journal, faultCount);
  if (low.length > 0) throw new Error(`too little was done to show anything: ${low.join(', ')}`);
}

// The processes are killed on exit, by a listener that is already there.
process.once('exit', () => removeFolder(folder));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => fail(new Error(`ended by ${signal}`)));
void sleep(limitMs).then(() => fail(new Error(`the run took more than ${limitMs / 1000} s`)));

await run().catch(fail);
printCounts();
say(`PASSED with seed ${seed}`);
process.exit(0);
