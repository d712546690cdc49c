// `npm run bench -- --help` lists the parts and options. docs/performance.md describes the method.
import { availableParallelism, cpus } from 'node:os';
import { Argument, Command, Option } from 'commander';
import { positiveNumber } from '../conformance/options.js';
import { DEFAULT_CACHE } from '../conformance/read/tpc.js';
import { obtainPrograms } from '../test/support/programs.js';
import { measureCommits } from './commits.js';
import { measureFeeds } from './feeds.js';
import { measureLoad } from './load.js';
import { measureLoadFormats } from './load-formats.js';
import { measureLookups } from './lookups.js';
import { measurePartitions } from './partitions.js';
import { measureShop, SHOP_PARTS } from './shop.js';
import { measureSync } from './sync.js';
import { measureTpch, type TpchOptions } from './tpch/measure.js';
import { PEERS } from './tpch/peers.js';
import { measureViews } from './views.js';
import { measureWrites } from './writes.js';

const PARTS = [
  ...SHOP_PARTS,
  'load',
  'formats',
  'lookups',
  'writes',
  'partitions',
  'commits',
  'views',
  'feeds',
  'sync',
  'tpch',
];
const PEER_NAMES = Object.keys(PEERS);

const command = new Command('npm run bench --')
  .addArgument(new Argument('[part...]').choices(PARTS).default(PARTS, 'all'))
  .optionsGroup('Options of commits:')
  .option('--commits <count>', 'in the older store', positiveNumber, 10_000)
  .optionsGroup('Options of tpch:')
  .option('--corpora <dir>', 'the folder of the corpora', process.env.CORPORA)
  .option('--cache <dir>', 'for the tables and the loaded databases', DEFAULT_CACHE)
  .option('--scale <number>', 'of the tables', positiveNumber, 1)
  .option('--queries <numbers>', 'such as 1,6,17', (text) => text.split(',').map(positiveNumber))
  .addOption(new Option('--peers <name...>').choices([...PEER_NAMES, 'none']).default(PEER_NAMES))
  .option('--threads <count>', 'of each system', positiveNumber, availableParallelism())
  .option('--rounds <count>', 'timed runs of each query', positiveNumber, 3)
  .option('--memory <size>', "Dogear's --memory", '4GB')
  .option('--timeout <seconds>', 'for one query in Dogear', positiveNumber, 60)
  .option('--reload', "load Dogear's tables again")
  .parse();
const [parts] = command.processedArgs as [string[]];

obtainPrograms(['redis-server', 'postgres']);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
if (parts.some((part) => SHOP_PARTS.includes(part))) await measureShop(parts);
if (parts.includes('load')) await measureLoad();
if (parts.includes('formats')) await measureLoadFormats();
if (parts.includes('lookups')) await measureLookups();
if (parts.includes('writes')) await measureWrites();
if (parts.includes('partitions')) await measurePartitions();
if (parts.includes('commits')) await measureCommits(command.opts<{ commits: number }>().commits);
if (parts.includes('views')) await measureViews();
if (parts.includes('feeds')) await measureFeeds();
if (parts.includes('sync')) await measureSync();
if (parts.includes('tpch')) await measureTpch(command.opts<TpchOptions>());
