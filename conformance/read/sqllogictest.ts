import { readFileSync } from 'node:fs';
import { splitStatements, type Statement } from '../syntax.js';

/** The statements and queries that apply to PostgreSQL. The file's own results are not used. */
export function readSqlLogicTest(file: string): Statement[] {
  const lines = readFileSync(file, 'utf8').split(/\r?\n/);
  const statements: Statement[] = [];
  let applies = true;
  for (let at = 0; at < lines.length; at++) {
    const [command, system] = lines[at].split(' ');
    if (command === 'skipif' || command === 'onlyif') applies &&= (system === 'postgresql') === (command === 'onlyif');
    if (command === 'halt' && applies) break;
    if (command === '') applies = true;
    if (command !== 'statement' && command !== 'query') continue;
    const first = at + 1;
    while (lines[at + 1]?.trim() && lines[at + 1] !== '----') at++;
    if (!applies) continue;
    const [line, sql] = [first + 1, lines.slice(first, at + 1).join('\n')];
    statements.push(...(sql.includes(';') ? splitStatements(sql, line) : [{ line, sql }]));
  }
  return statements;
}
