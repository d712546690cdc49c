import { hasSqlDetails, loadModule, type Node, parseSync, scanSync } from 'libpg-query';

await loadModule();

export interface Token {
  /** In upper case. */
  readonly word: string;
  readonly start: number;
  readonly end: number;
  /** Brackets around it. A bracket itself counts as outside. */
  readonly depth: number;
}

/** Without comments. */
export function tokensOf(sql: string): Token[] {
  let [end, depth] = [0, 0];
  return scanSync(sql).tokens.flatMap(({ text, tokenName }) => {
    // The scanner's own offsets count bytes.
    const start = sql.indexOf(text, end);
    end = start + text.length;
    if (tokenName.endsWith('_COMMENT')) return [];
    return { word: text.toUpperCase(), start, end, depth: text === '(' ? depth++ : text === ')' ? --depth : depth };
  });
}

export interface Statement {
  readonly line: number;
  readonly sql: string;
  /** For COPY FROM STDIN. */
  readonly input?: string;
}

/** The statements of a text that starts at line `line`. */
export function splitStatements(text: string, line = 1): Statement[] {
  const statements: Statement[] = [];
  let [start, counted] = [-1, 0];
  const tokens = tokensOf(text);
  tokens.forEach((token, at) => {
    const isEnd = ({ word, depth }: Token) => word === ';' && depth <= 0;
    if (isEnd(token)) return;
    if (start < 0) start = token.start;
    if (at + 1 < tokens.length && !isEnd(tokens[at + 1])) return;
    line += text.slice(counted, start).split('\n').length - 1;
    statements.push({ line, sql: text.slice(start, token.end) });
    [start, counted] = [-1, start];
  });
  return statements;
}

/** Undefined on a syntax error. */
export function treeOf(sql: string): Node | undefined {
  try {
    return parseSync(sql).stmts?.[0]?.stmt;
  } catch (error) {
    if (hasSqlDetails(error)) return undefined;
    throw error;
  }
}

/** The values of every field of this name, at any depth. */
export function findAll<T>(tree: unknown, field: string, found: T[] = []): T[] {
  if (typeof tree !== 'object' || tree === null) return found;
  for (const [key, value] of Object.entries(tree)) {
    if (key === field) found.push(value as T);
    findAll(value, field, found);
  }
  return found;
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
