import { readFileSync } from 'node:fs';
import path from 'node:path';
import { splitStatements, type Statement } from '../syntax.js';

/** The statements of a PostgreSQL regression script. Of psql's own commands, only those that feed COPY count. */
export function readPsqlScript(file: string): Statement[] {
  const inputs: string[] = [];
  const script = readFileSync(file, 'utf8')
    .replace(
      /(?<=FROM STDIN.*;\n)([^]*?)^\\\.$|^\\set filename :abs_srcdir '(.*)'$/gim,
      (all, rows: string | undefined, dataFile: string) => {
        inputs.push(rows ?? readFileSync(path.join(path.dirname(file), '..', dataFile), 'utf8'));
        return all.replace(/./g, '');
      },
    )
    .replace(/^\\.*/gm, '')
    .replaceAll("FROM :'filename'", 'FROM STDIN');
  return splitStatements(script).map((statement) =>
    /^COPY .* FROM STDIN/i.test(statement.sql) ? { ...statement, input: inputs.shift() } : statement,
  );
}
