import { hasCode, limitError, quoted } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { fileError, type ReadOptions } from '../incoming-file.js';
import { BARE, checkText, type Dialect, RecordScanner, SPACE } from './records.js';
import { isValue } from './spellings.js';

/** What the start of a file shows. */
export interface Header {
  readonly dialect: Dialect;
  /** Empty for a column that has none. */
  readonly names: readonly string[];
  readonly line: number;
  /** Whether every cell that has text is in quotes. */
  readonly quotesAll: boolean;
  /** Where the rows start. */
  readonly body: { readonly offset: number; readonly line: number };
  /** Where the last whole record of the start ends. */
  readonly sampleEnd: number;
  readonly notes: readonly string[];
}

/** How many records decide the delimiter and the header. */
export const SAMPLE_RECORDS = 100;

/** In order of preference. */
const DELIMITERS = ['\t', ';', ',', '|'];

interface Sample {
  readonly cells: readonly string[];
  readonly filled: number;
  /** Whether a space follows some delimiter, and whether a cell without quotes directly follows one. */
  readonly isSpaced: boolean;
  readonly isTight: boolean;
  readonly isAllQuoted: boolean;
  readonly line: number;
  readonly nextLine: number;
  readonly start: number;
  readonly end: number;
}

function manner(head: Buffer, { bounds, forms }: RecordScanner, cells: readonly string[]) {
  const followsSpace = (cell: number) => head[bounds[cell * 2] - (forms[cell] === BARE ? 1 : 2)] === SPACE;
  return {
    isAllQuoted: cells.every((text, cell) => text === '' || forms[cell] !== BARE),
    isSpaced: cells.some((_, cell) => cell > 0 && followsSpace(cell)),
    isTight: cells.some((text, cell) => cell > 0 && text !== '' && forms[cell] === BARE && !followsSpace(cell)),
  };
}

/** The first records that are not empty, and the error that came before there were enough. */
function sample(head: Buffer, isWhole: boolean, dialect: Dialect, firstLine: number) {
  const scanner = new RecordScanner(head, dialect, 1);
  const records: Sample[] = [];
  try {
    while (!scanner.isDone && records.length < SAMPLE_RECORDS) {
      const { line, at: start } = scanner;
      const count = Math.min(scanner.next(), LIMITS.columns + 1);
      if (scanner.isDone && !isWhole) break;
      const cells = Array.from({ length: count }, (_, cell) => scanner.text(cell).trim());
      const filled = cells.filter(Boolean).length;
      if (filled === 0 || line < firstLine) continue;
      records.push({
        cells,
        filled,
        ...manner(head, scanner, cells),
        line,
        nextLine: scanner.line,
        start,
        end: scanner.at,
      });
    }
  } catch (error) {
    if (!hasCode(error, 'bad_file')) throw error;
    return { records, error };
  }
  return { records };
}

function commonest(counts: readonly number[]): number {
  const often = (count: number) => counts.filter((other) => other === count).length;
  return counts.reduce((best, count) => (often(count) >= often(best) ? count : best));
}

/** Which record is the header: the first, unless there is good reason to take those above another for a title. */
function headerIndex(records: readonly Sample[]): number {
  const [first] = records;
  const width = commonest(records.map(({ cells }) => cells.length));
  const fullest = Math.max(...records.map(({ cells, filled }) => (cells.length === width ? filled : 0)));
  // Tools leave the cell above their row numbers empty.
  const isFull = ({ cells, filled }: Sample) => cells.length >= fullest && filled + Number(!cells[0]) >= fullest;
  const isDetail = ({ cells, filled }: Sample) => filled === 2 && (cells[0].endsWith(':') || isValue(cells[1]));
  const followsGap = (at: number) => records[at].line > records[at - 1].nextLine;

  let at = records.findIndex(isFull);
  if (fullest === 2 && isDetail(first)) at = records.findIndex((record) => record.filled === 2 && !isDetail(record));
  if (at <= 0 || fullest < 2 || isValue(records[at].cells[0])) return 0;
  const { cells } = records[at];
  const isWordy = !cells.some(isValue);
  const hasValuesBelow = isWordy && records.slice(at + 1).some((record) => record.cells.some(isValue));
  if (isFull(first)) return hasValuesBelow && followsGap(at) ? at : 0;
  // A header that lacks a name must fail, rather than leave its place to the first row.
  const lacksName = first.filled > 1 && first.filled === width - 1 && first.cells.length < width && first.isTight;
  if (lacksName && !isDetail(first) && !followsGap(at)) return 0;
  const isTitle = first.filled === 1 && !records.slice(1, at).some(({ filled }) => filled > 2);
  const isSetApart = followsGap(at) && (isTitle || first.filled <= 2);
  const isPlainTitle = isTitle && fullest > 2 && (first.cells.length === width || first.cells[0].includes(' '));
  // A header and then a row of words are likelier than a title that fills most of its line.
  const isSparse = first.filled <= 2 || first.filled * 2 <= fullest + 1;
  return (hasValuesBelow && isSparse) || isSetApart || (isWordy && isPlainTitle) ? at : 0;
}

function tryDelimiter(head: Buffer, isWhole: boolean, delimiter: string, firstLine: number, options: ReadOptions) {
  const findsHeader = options.header_row === undefined;
  const dialect = {
    delimiter: delimiter.charCodeAt(0),
    hasQuotes: options.quotes !== 'none',
    isPadded: delimiter !== ' ',
  };
  const { records, error } = sample(head, isWhole, dialect, firstLine);
  const at = findsHeader && records.length > 0 ? headerIndex(records) : 0;
  const table = records.slice(at);
  const width = table.at(0)?.cells.length ?? 0;
  const fitting = table.filter(({ cells }) => cells.length === width).length;
  // Of those that fit equally well, one that needs no title is best.
  const fit = width > 1 ? fitting / (table.length + Number(!!error)) - Math.sign(at) / 1e3 : 0;
  return { delimiter, dialect, above: records.slice(0, at), table, error, width, fit };
}

type Try = ReturnType<typeof tryDelimiter>;

/** Those that fit best. First is the one that leaves fewest cells as words, as `;` does in `1,5;2,5`, or else the widest. */
function bestTries(tries: readonly Try[]): Try[] {
  const best = Math.max(...tries.map(({ fit }) => fit));
  const valueShare = ({ table, width }: Try) => (table.at(-1)?.cells.filter(isValue).length ?? 0) / width;
  return tries
    .filter(({ fit }) => fit === best && fit > 0)
    .sort((a, b) => valueShare(b) - valueShare(a) || b.width - a.width);
}

function delimiterName({ delimiter }: Try): string {
  return delimiter === '\t' ? 'tab' : quoted(delimiter);
}

/** Finds the delimiter and the header in the start of a file, which may be all of it. */
export function findHeader(head: Buffer, isWhole: boolean, options: ReadOptions): Header {
  const { header_row: given } = options;
  // Excel's way to name the delimiter.
  const declared = /^"?sep=([\t -~])"?[\r\n]/.exec(head.toString('latin1', 0, 8))?.[1];
  const firstLine = given || (declared ? 2 : 1);
  const known = options.delimiter ?? declared;
  const tries = (known ? [known] : DELIMITERS).map((delimiter) =>
    tryDelimiter(head, isWhole, delimiter, firstLine, options),
  );
  const [best = tries[known ? 0 : DELIMITERS.indexOf(',')], ...rivals] = bestTries(tries);
  const { dialect: tried, above, table, error } = best;
  const header = table.at(0);
  checkText(head.subarray(0, header?.end ?? (isWhole ? head.length : 0)), tried, 1);
  if (!header || (given && header.line !== given)) {
    const lack = isWhole
      ? 'the file is empty; it needs a header line'
      : 'the start of the file has no whole header line';
    const message = given ? 'the line that header_row names has no header' : lack;
    throw error ?? fileError(message, { line: given || 1, column: 1 });
  }
  const { line, cells } = header;
  if (cells.length > LIMITS.columns)
    throw limitError('too_many_columns', `a file may have at most ${LIMITS.columns} columns`, { line });

  const dialect = { ...tried, isPadded: tried.isPadded && header.isSpaced && !table.some(({ isTight }) => isTight) };
  const notes = rivals.map(
    (rival) =>
      `${delimiterName(best)} was taken for the delimiter, but ${delimiterName(rival)} fits too; delimiter= names it`,
  );
  if (above.length > 0) {
    const title = quoted(above[0].cells.filter(Boolean).join(' '));
    notes.push(
      `the header is on line ${line}, and what is above it was passed over: ${title}; header_row= names another line`,
    );
  }
  if (given === undefined && cells.some(isValue))
    notes.push(`line ${line} was taken for the header; if it is a row, give header_row=0`);
  if (dialect.isPadded && table.length > 1) notes.push('spaces around the cells were passed over');
  return {
    dialect,
    names: given === 0 ? cells.map(() => '') : cells,
    line,
    quotesAll: (table.length > 1 ? table.slice(1) : table).every(({ isAllQuoted }) => isAllQuoted),
    body: given === 0 ? { offset: header.start, line } : { offset: header.end, line: header.nextLine },
    sampleEnd: table[table.length - 1].end,
    notes,
  };
}
