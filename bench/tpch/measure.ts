import { existsSync } from 'node:fs';
import path from 'node:path';
import { tpcQueries, tpcTables } from '../../conformance/read/tpc.js';
import { figure, inRounds, timed } from '../report.js';
import type { Contender, Peer } from './contender.js';
import { type Dogear, type DogearOptions, openDogear } from './dogear.js';
import { PEERS } from './peers.js';
import { geometricMean, printVerdict } from './targets.js';

export interface TpchOptions extends DogearOptions {
  readonly corpora?: string;
  readonly cache: string;
  readonly scale: number;
  readonly queries?: readonly number[];
  readonly peers: readonly (keyof typeof PEERS | 'none')[];
  readonly threads: number;
  readonly rounds: number;
}

function printLine(label: string, cells: readonly string[]): void {
  console.log(`  ${label.padEnd(16)}${cells.map((cell) => cell.padStart(12)).join('')}`);
}

function printTimes(label: string, [own, ...others]: readonly number[]): void {
  printLine(label, [figure(own), ...others.flatMap((time) => [figure(time), `${figure(time / own)}×`])]);
}

/** Returns Dogear's milliseconds and then each peer's. */
async function measureQuery(sql: string, dogear: Dogear, peers: readonly Peer[], rounds: number): Promise<number[]> {
  const rows = await dogear.run(sql);
  for (const peer of peers) if (!(await peer.confirms(sql, rows))) throw new Error(`${peer.name} gives other rows`);
  return inRounds<Contender>(rounds, [dogear, ...peers], (contender) => timed(() => contender.run(sql)));
}

/** A query that fails or gives wrong rows is left out of the means, and fails the run. */
export async function measureTpch(options: TpchOptions): Promise<void> {
  const { corpora, scale, threads } = options;
  if (corpora === undefined || !existsSync(path.join(corpora, 'tpch'))) {
    return console.log('\nTPC-H is skipped: --corpora or CORPORA must name a folder with tpch/ in it.');
  }
  const all = tpcQueries(corpora, 'tpch');
  const queries = all.filter(({ number }) => options.queries?.includes(number) ?? true);
  const tables = tpcTables(corpora, 'tpch', scale, options.cache);
  const setting = { tables, threads, cache: path.resolve(options.cache, `tpch-${scale}-loaded`) };
  const dogear = await openDogear(setting, options);
  const peers: Peer[] = [];
  try {
    for (const name of options.peers) if (name !== 'none') peers.push(await PEERS[name](setting));
    const versions = peers.map(({ name, version }) => `, ${name} ${version}`).join('');
    console.log(`\nTPC-H at scale ${scale}, ${threads} threads${versions}, ms`);
    printLine('Query', [dogear.name, ...peers.flatMap(({ name }) => [name, 'Ratio'])]);
    // One pass over all the queries first fills each system's caches, and lets V8 compile Dogear.
    for (const { sql } of queries)
      for (const contender of [dogear, ...peers]) await contender.run(sql).catch(() => undefined);
    const times = new Map<number, number[]>();
    for (const { number, sql } of queries) {
      try {
        const measured = await measureQuery(sql, dogear, peers, options.rounds);
        times.set(number, measured);
        printTimes(String(number), measured);
      } catch (error) {
        printLine(String(number), [`FAILED ${(error as Error).message}`]);
        process.exitCode = 1;
      }
    }
    if (times.size === 0) return;
    printTimes(
      'Geometric mean',
      [dogear, ...peers].map((_, at) => geometricMean([...times.values()].map((row) => row[at]))),
    );
    peers.forEach(({ name }, at) => {
      const ratios = new Map([...times].map(([number, row]) => [number, row[at + 1] / row[0]]));
      printVerdict(name, ratios, scale === 1 && times.size === all.length);
    });
  } finally {
    for (const contender of [dogear, ...peers]) await contender.stop();
  }
}
