// Runs outside corpora through Dogear. docs/conformance.md describes the method.
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Command } from 'commander';
import { obtainPrograms } from '../test/support/programs.js';
import { type CorpusFile, listCorpora } from './corpora.js';
import { checkFiles, listFileChecks } from './files/check-files.js';
import { positiveNumber } from './options.js';
import { ANSWER_SCALE, DEFAULT_CACHE } from './read/tpc.js';
import { Recorder } from './record/recorder.js';
import { Replayer } from './replay/replayer.js';
import { type Checked, fullReport, HEADER, type Run, shortfalls, summary, tableLine } from './report.js';

const command = new Command('npm run conformance --')
  .argument('<dir>', 'the folder of the corpora')
  .argument('[filter...]', "part of a file's name, then optionally lines or TPC query numbers: join.sql:120, tpch:2,17")
  .option('--scale <number>', 'of the TPC tables', positiveNumber, ANSWER_SCALE)
  .option('--cache <dir>', 'for the TPC tables and the recorded answers', DEFAULT_CACHE)
  .option('--report <file>', 'for the queries that do not agree', 'conformance-report.txt')
  .option('--timeout <seconds>', 'for one query', positiveNumber, 60)
  .option('--jobs <count>', 'files at a time', positiveNumber, Math.min(availableParallelism(), 4))
  .option('--no-suspend', 'leave out the suspended TPC runs')
  .parse();
const options = command.opts<{
  scale: number;
  cache: string;
  report: string;
  timeout: number;
  jobs: number;
  suspend: boolean;
}>();
const [corpora, ...words] = command.args;

const filters = (words.length > 0 ? words : ['']).map((word) => {
  const [part, ...places] = word.split(/[:,]/);
  return { part, places: places.map(Number) };
});
const filtersOf = ({ name }: { name: string }) => filters.filter(({ part }) => name.includes(part));
const waiting = listCorpora(corpora, options.scale, options.cache).filter((file) => filtersOf(file).length > 0);

// An orderly exit ends the child processes.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

const files = listFileChecks(corpora).filter((file) => filtersOf(file).length > 0);
if (files.length > 0) {
  const failures = await checkFiles(files);
  console.log(`${files.length - failures.length} of ${files.length} files load with their expected values.`);
  for (const failure of failures) console.error(`FAILED ${failure}`);
  if (failures.length > 0) process.exitCode = 1;
  if (waiting.length === 0) process.exit();
}

obtainPrograms(['postgres']);
const recorder = new Recorder(path.join(options.cache, 'transcripts'));
const runs: Run[] = [];

async function checkFile(file: CorpusFile, replayer: Replayer): Promise<void> {
  const { tables, queries } = await recorder.transcriptOf(file);
  const chosen = queries.filter(({ place }) =>
    filtersOf(file).some(({ places }) => places.length === 0 || places.includes(place)),
  );
  for (const mode of file.modes.filter((mode) => options.suspend || mode !== 'suspended')) {
    const start = performance.now();
    const checks: Checked[] = [];
    for (const query of chosen) checks.push({ query, ...(await replayer.check(query, tables, mode)) });
    const suffix = mode === 'suspended' ? ', suspended' : '';
    const run = {
      set: file.set + suffix,
      name: file.name + suffix,
      seconds: (performance.now() - start) / 1000,
      checks,
    };
    runs.push(run);
    console.log(tableLine(run));
  }
  await replayer.reset();
}

async function work(): Promise<void> {
  const replayer = new Replayer(options.timeout * 1000);
  try {
    for (let file; (file = waiting.shift());) await checkFile(file, replayer);
  } finally {
    waiting.length = 0;
    await replayer.stop();
  }
}

console.log(`PostgreSQL ${recorder.version}\n${HEADER}`);
const jobs = await Promise.allSettled(Array.from({ length: Math.ceil(options.jobs) }, work));
await recorder.stop();
for (const job of jobs) if (job.status === 'rejected') throw job.reason;
if (runs.every(({ checks }) => checks.length === 0)) command.error('No query matches.');

runs.sort((a, b) => a.name.localeCompare(b.name));
writeFileSync(options.report, fullReport(runs));
console.log(`${summary(runs)}\n\nThe queries that do not agree are in ${options.report}.`);
for (const shortfall of shortfalls(runs)) {
  console.error(`FAILED ${shortfall}`);
  process.exitCode = 1;
}
