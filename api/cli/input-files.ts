import { createReadStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import path from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { gunzipped } from '../../src/formats/gunzip.js';
import { CSV_OPTIONS } from '../../src/formats/incoming-file.js';
import type { LoadFormat } from '../../src/tables/file-readers.js';
import { plainName } from '../../src/types/loose-name.js';
import { type LoadOptions, loadOptionsSchema } from '../load-options.js';

// What `dogear load` and `dogear serve` make of the files and the load options that they are given.

type OptionName = keyof LoadOptions;

export interface InputFile {
  readonly path: string;
  readonly size: number;
  /** As the route takes them. */
  readonly options: Partial<Record<OptionName, string>> & { readonly format: LoadFormat };
}

const OPTION_NAMES = Object.keys(loadOptionsSchema.shape) as OptionName[];

const EXTENSIONS = new Map<string, LoadFormat>([
  ['.csv', 'csv'],
  ['.tsv', 'tsv'],
  ['.tab', 'tsv'],
  ['.json', 'json'],
  ['.ndjson', 'ndjson'],
  ['.jsonl', 'ndjson'],
  ['.parquet', 'parquet'],
  ['.arrow', 'arrow'],
  ['.arrows', 'arrow'],
  ['.feather', 'arrow'],
]);

function flagFor(name: OptionName): Option {
  const schema = loadOptionsSchema.shape[name];
  return new Option(`--${name.replaceAll('_', '-')} <value>`, schema.description).argParser((text) => {
    const { error } = schema.safeParse(text);
    if (error) throw new InvalidArgumentError(`It ${error.issues[0].message}.`);
    return text;
  });
}

export function loadFlags(...leftOut: OptionName[]): Option[] {
  return OPTION_NAMES.filter((name) => !leftOut.includes(name)).map(flagFor);
}

function partsOfName(file: string): { name: string; ext: string } {
  return path.parse(file.toLowerCase().replace(/\.gz$/, ''));
}

/** `Sales 2024.csv.gz` becomes `sales_2024`, which SQL can name without quotes. */
export function tableNameOf(file: string): string {
  return plainName(partsOfName(file).name);
}

/** By the file's name, or else by its first bytes. */
async function formatOf(file: string): Promise<LoadFormat> {
  const named = EXTENSIONS.get(partsOfName(file).ext);
  if (named) return named;
  for await (const bytes of gunzipped(createReadStream(file))) {
    const start = Buffer.from(bytes).toString('latin1', 0, 1024);
    if (/^(PK[^ -~]|\xd0\xcf)/.test(start))
      throw new Error('a workbook or zip archive cannot be loaded; save it as CSV');
    if (start.startsWith('PAR1')) return 'parquet';
    if (/^(ARROW1|\xff{4})/.test(start)) return 'arrow';
    return /^(\xef\xbb\xbf)?\s*(\[\s*[{\]]|\{\s*["}])/.test(start) ? 'json' : 'csv';
  }
  return 'csv';
}

async function describeFile(file: string, given: Partial<Record<OptionName, string>>): Promise<InputFile> {
  try {
    const found = await stat(file);
    if (!found.isFile()) throw new Error('this is not a file');
    await access(file, constants.R_OK);
    const format = (given.format as LoadFormat | undefined) ?? (await formatOf(file));
    return { path: file, size: found.size, options: { ...given, format } };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Error(`${file}: ${code === 'ENOENT' ? 'there is no such file' : message}`, { cause: error });
  }
}

/** Among files of several formats, the options for CSV are for the CSV files alone. */
export async function describeFiles(files: readonly string[], flags: object): Promise<InputFile[]> {
  const values = OPTION_NAMES.map((name) => [name, Reflect.get(flags, flagFor(name).attributeName()) as unknown]);
  const given = Object.fromEntries(values.filter(([, value]) => value !== undefined)) as Record<string, string>;
  const described: InputFile[] = [];
  for (const file of files) described.push(await describeFile(file, given));
  const others = described.filter(({ options }) => !/^[ct]sv/.test(options.format));
  if (others.length < described.length)
    for (const { options } of others) for (const name of CSV_OPTIONS) delete options[name];
  return described;
}

export function reportLoad(lead: string, rows: number, notes: readonly string[]): void {
  console.log(`${lead} ${rows.toLocaleString('en-US')} ${rows === 1 ? 'row' : 'rows'}`);
  for (const note of notes) console.log(`  Note: ${note}`);
}
