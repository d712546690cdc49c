import { readdirSync } from 'node:fs';
import path from 'node:path';
import { readPsqlScript } from './read/psql.js';
import { readSqlLogicTest } from './read/sqllogictest.js';
import { ANSWER_SCALE, tpcQueries, type TpcSet, tpcTables } from './read/tpc.js';
import { recordScript } from './record/script.js';
import type { Session } from './record/session.js';
import { recordDuckDbAnswers, recordStoredAnswers } from './record/tpc.js';
import type { Mode } from './replay/host.js';
import { splitStatements } from './syntax.js';
import type { Transcript } from './transcript.js';

export interface CorpusFile {
  readonly set: string;
  readonly name: string;
  readonly modes: readonly Mode[];
  /** The files that its transcript follows from. */
  readonly inputs: readonly string[];
  readonly record: (session: Session) => Promise<Transcript>;
}

/** PostgreSQL's suite makes these in a script that the corpus leaves out. Some queries take minutes without them. */
const REGRESS_INDEXES = ['onek', 'onek2', 'tenk1', 'tenk2']
  .flatMap((table) =>
    ['unique1', 'unique2', 'hundred', 'thousand, tenthous'].map((key) => `CREATE INDEX ON ${table} (${key});`),
  )
  .join('');

/** The files of every set in the folder `corpora`. */
export function listCorpora(corpora: string, scale: number, cache: string): CorpusFile[] {
  const filesIn = (folder: string, ending: string) =>
    readdirSync(path.join(corpora, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith(ending))
      .sort()
      .map((name) => path.join(corpora, folder, name));
  const describe = (set: string, file: string) => ({ set, name: path.relative(corpora, file), inputs: [file] });
  const logicTests = (set: string, ending: string, mode: Mode, mayBeOpen: boolean) =>
    filesIn(set, ending).map((file): CorpusFile => ({
      ...describe(set, file),
      modes: [mode],
      record: (session) => recordScript(session, readSqlLogicTest(file), mayBeOpen),
    }));
  const setup = path.join(corpora, 'pg-regress/sql/test_setup.sql');
  const regression = (file: string): CorpusFile => ({
    ...describe('pg-regress', file),
    modes: ['paged'],
    inputs: [file, setup, ...filesIn('pg-regress', '.data')],
    record: (session) =>
      recordScript(
        session,
        [...readPsqlScript(setup), ...splitStatements(REGRESS_INDEXES), ...readPsqlScript(file)],
        true,
      ),
  });
  const tpc = (set: TpcSet): CorpusFile => ({
    set,
    name: `${set}/scale-${scale}`,
    modes: scale === ANSWER_SCALE ? ['paged', 'suspended'] : ['paged'],
    inputs: [...filesIn(set, '.sql'), ...filesIn(set, '.csv')],
    record(session) {
      const [tables, queries] = [tpcTables(corpora, set, scale, cache), tpcQueries(corpora, set)];
      return scale === ANSWER_SCALE
        ? recordStoredAnswers(session, tables, queries)
        : recordDuckDbAnswers(tables, queries);
    },
  });
  return [
    tpc('tpcds'),
    tpc('tpch'),
    ...logicTests('sqllogictest', '.test', 'plain', false),
    ...logicTests('lateral', '.slt', 'paged', true),
    ...filesIn('pg-regress', '.sql')
      .filter((file) => file !== setup)
      .map(regression),
  ];
}
