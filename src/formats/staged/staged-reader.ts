import type { BlobStore } from '../../storage/blob-store.js';
import { DogearError, quoted, unsupported } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import type { SqlType } from '../../types/sql-type.js';
import { checkedText } from '../../types/text.js';
import { asBuffer } from '../../vector/text-entries.js';
import { inOrder } from '../in-order.js';
import {
  CSV_OPTIONS,
  fileError,
  type FileReader,
  type FileRows,
  type Piece,
  type ReadOptions,
  type Surveyed,
  type Upload,
} from '../incoming-file.js';
import { stage, type Staged, StagedBytes } from './staged-bytes.js';
import type { Part, Source, StagedFormat, Survey } from './staged-format.js';

/** A format's libraries are loaded when its first file arrives. */
const FORMATS = {
  json: async () => (await import('../json/read-file.js')).JSON_FILES,
  ndjson: async () => (await import('../json/read-file.js')).NDJSON_FILES,
  parquet: async () => (await import('../parquet/read-file.js')).PARQUET_FILES,
  arrow: async () => (await import('../arrow/read-file.js')).ARROW_FILES,
} satisfies Record<string, () => Promise<StagedFormat>>;

interface StagedFile {
  readonly format: keyof typeof FORMATS;
  readonly staged: Staged;
  readonly options: ReadOptions;
  readonly segmentRows: number;
}

interface StagedPiece extends Piece, StagedFile {
  readonly names: readonly string[];
  readonly plan: unknown;
  readonly parts: readonly Part[];
}

const LIGHT_BYTES = 16 * 1024;

function sourceOf(blobs: BlobStore, { staged, options, segmentRows }: StagedFile): Source {
  return { file: new StagedBytes(blobs, staged), options, segmentRows };
}

/** The libraries, and reads past the end of a buffer, report a damaged file with plain errors. */
function asFileError(error: unknown, { title }: StagedFormat): unknown {
  if (error instanceof DogearError || 'syscall' in (error as Error)) return error;
  return fileError(`the ${title} file is damaged: ${(error as Error).message}`);
}

export async function surveyStagedFile(blobs: BlobStore, input: StagedFile & { readonly progress: unknown }) {
  const format: StagedFormat = await FORMATS[input.format]();
  return format.survey(sourceOf(blobs, input), input.progress).catch((error: unknown) => {
    throw asFileError(error, format);
  });
}

export async function* readStagedPiece(
  blobs: BlobStore,
  piece: StagedPiece,
  types: readonly SqlType[],
): AsyncGenerator<FileRows> {
  const format: StagedFormat = await FORMATS[piece.format]();
  const columns = piece.names.map((name, at) => ({ name, type: types[at] }));
  try {
    yield* format.read(sourceOf(blobs, piece), piece.plan, piece.parts, columns);
  } catch (error) {
    throw asFileError(error, format);
  }
}

/** Only in JSON without long exponents do few bytes mean little work. */
function isLight({ format, staged: { inline } }: StagedFile): boolean {
  if (!format.endsWith('json') || !inline || inline.length > LIGHT_BYTES) return false;
  return !/\d[eE][+-]?\d{3}/.test(asBuffer(inline).toString('latin1'));
}

function usableNames(written: readonly string[]): string[] {
  const names = written.map((name, at) => checkedText(name || `column${at + 1}`));
  const long = names.find((name) => Buffer.byteLength(name) > LIMITS.nameBytes);
  if (long) throw fileError(`the name ${quoted(long)} is longer than ${LIMITS.nameBytes} bytes`);
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice) throw fileError(`the file has two columns named ${quoted(twice)}`);
  return names;
}

/** Joins small parts, so that they fill a segment. */
function grouped(parts: readonly Part[], segmentRows: number): Part[][] {
  const groups: Part[][] = [];
  for (const part of parts) {
    const last = groups.at(-1);
    if (last && part.firstRow + part.rows - last[0].firstRow <= segmentRows) last.push(part);
    else groups.push([part]);
  }
  return groups;
}

/** The job that writes a piece ahead of the survey's end. */
export function rehearseStagedPiece(blobs: BlobStore, piece: StagedPiece): Promise<Surveyed<null>> {
  return Promise.resolve({ findings: null, rows: (types) => readStagedPiece(blobs, piece, types) });
}

function incomingFile(file: StagedFile, { columns, plan, parts: all, notes }: Survey) {
  const names = usableNames(columns.map(({ name }) => name));
  const common = { kind: 'staged', isLight: isLight(file), ...file, names, plan };
  const pieces = grouped(all, file.segmentRows).map((parts): StagedPiece => ({ ...common, parts }));
  return { columns: columns.map(({ type }, at) => ({ name: names[at], type })), pieces, notes };
}

async function* surveys(upload: Upload, file: StagedFile): AsyncGenerator<Survey> {
  let progress: unknown;
  do {
    const input = { ...file, progress };
    const survey = await (isLight(file) ? surveyStagedFile(upload.blobs, input) : upload.run(surveyStagedFile, input));
    yield survey;
    ({ progress } = survey);
  } while (progress);
}

/** Keeps the whole upload in the blob store, where worker threads can read any range of it. */
export function stagedReader(format: StagedFile['format']): FileReader {
  return async (upload) => {
    const { options, segmentRows } = upload;
    const foreign = CSV_OPTIONS.find((name) => options[name] !== undefined);
    if (foreign) throw unsupported(`the option ${foreign} for a ${format} file`);
    const file: StagedFile = { format, staged: await stage(upload), options, segmentRows };
    const writeAhead = async (survey: Survey) => {
      if (!survey.progress || isLight(file)) return survey;
      const heading = incomingFile(file, { ...survey, parts: survey.parts.slice(-1) });
      const [piece] = heading.pieces;
      // A key that the table needs may be yet to come. A lasting failure comes again when the piece is read.
      await upload.survey(rehearseStagedPiece, piece, { heading, piece }).catch(() => undefined);
      return survey;
    };
    let last: Survey | undefined;
    for await (const survey of inOrder(surveys(upload, file), upload.window, writeAhead)) last = survey;
    return incomingFile(file, last as Survey);
  };
}
