import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import { readInt16 } from '@uwdata/flechette/src/util/read.js';
import { RowError } from '../../expressions/row-error.js';
import { limitError, unsupported } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { type Column, columnOf } from '../../vector/column.js';
import { ColumnBuilder } from '../../vector/column-builder.js';
import { inBatches, OutOfRoom, Room } from '../columnar/batch-room.js';
import { readColumns } from '../columnar/convert-column.js';
import { DECLARED_TYPES_KEY, declaredColumns } from '../columnar/declared-types.js';
import { sqlTypeOf } from '../columnar/shape.js';
import { fileError } from '../incoming-file.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { checkMetadataSize, megabytes, type Part, type StagedFormat } from '../staged/staged-format.js';
import { type ArrayReading, openArrays, readArray } from './read-array.js';
import { type Body, type Message, readMessage, readTable, type Schema } from './read-message.js';
import { type Field, fieldOf } from './read-schema.js';

const MAGIC = 'ARROW1';

/** Rows of a record batch from `start` on. */
interface Records extends Part {
  readonly offset: number;
  readonly start: number;
  /** How many of the file's dictionary messages count for it. */
  readonly dictionaries: number;
}

interface Plan {
  readonly fields: readonly Field[];
  readonly dictionaries: readonly { readonly id: number; readonly isDelta: boolean; readonly offset: number }[];
}

type Messages = AsyncGenerator<{ readonly offset: number; readonly message: Message }>;

/** A file's footer has the schema and the places of the other messages. Its dictionaries hold for all its batches. */
async function openFile(file: StagedBytes): Promise<{ schema: Schema; messages: Messages }> {
  const tail = await file.read(file.size - 10, 10);
  if (tail.toString('latin1', 4) !== MAGIC) throw fileError(`the Arrow file is cut off: it does not end with ${MAGIC}`);
  const length = tail.readUint32LE(0);
  if (length < file.size) checkMetadataSize(length);
  const { get } = readTable(await file.read(file.size - 10 - length, length));
  const version = get(4, readInt16, 0) as Parameters<typeof decodeSchema>[2];
  async function* messages() {
    for (const { offset } of [...get(8, decodeBlocks, []), ...get(10, decodeBlocks, [])])
      yield { offset, message: await readMessage(file, offset) };
  }
  return { schema: get(6, (bytes, at) => decodeSchema(bytes, at, version)), messages: messages() };
}

/** Only its end marker tells a whole stream from one that was cut between two batches. */
async function openStream(file: StagedBytes): Promise<{ schema: Schema; messages: Messages }> {
  const first = await readMessage(file, 0).catch(() => undefined);
  if (first?.kind !== 'schema') throw fileError('this is not an Arrow file or stream: it does not start with a schema');
  async function* messages(start: number) {
    for (let offset = start; ;) {
      if (offset === file.size) throw fileError('the Arrow stream is cut off: it has no end marker');
      const message = await readMessage(file, offset);
      if (message.kind === 'end' && message.end < file.size)
        throw fileError('other bytes follow the end of the Arrow stream');
      if (message.kind === 'end') return;
      yield { offset, message };
      offset = message.end;
    }
  }
  return { schema: first.schema, messages: messages(first.end) };
}

async function bodyAt(file: StagedBytes, offset: number): Promise<Body> {
  return ((await readMessage(file, offset)) as Message & { body: Body }).body;
}

/** A dictionary with the deltas that have come since. It is decoded whole, so its errors belong to no row. */
async function readDictionary(reading: ArrayReading, values: Field, offsets: readonly number[]): Promise<Column> {
  const builder = new ColumnBuilder(columnOf(sqlTypeOf(values.shape).name, []));
  const room = new Room(LIMITS.decodedBytes);
  try {
    for (const offset of offsets) {
      const [array] = await openArrays(reading.file, await bodyAt(reading.file, offset), [values]);
      builder.append(await readArray({ ...reading, room }, array, 0, array.length));
    }
  } catch (error) {
    if (!(error instanceof OutOfRoom)) throw error instanceof RowError ? error.cause : error;
    throw limitError('program_limit_exceeded', `a dictionary is larger than ${megabytes(LIMITS.decodedBytes)}`);
  }
  return builder.column();
}

export const ARROW_FILES: StagedFormat<Plan, Records> = {
  title: 'Arrow',

  async survey({ file, segmentRows }) {
    const isFile = file.size >= 10 && (await file.read(0, MAGIC.length)).toString('latin1') === MAGIC;
    const { schema, messages } = await (isFile ? openFile(file) : openStream(file));
    if (schema.endianness) throw unsupported('a big-endian Arrow file');
    const fields = schema.fields.map(fieldOf);
    const names = schema.fields.map(({ name }) => name ?? '');
    const shapes = fields.map(({ shape }) => shape);
    const columns = declaredColumns(names, shapes, schema.metadata?.get(DECLARED_TYPES_KEY));
    const dictionaries: Plan['dictionaries'][number][] = [];
    const parts: Records[] = [];
    let firstRow = 0;
    for await (const { offset, message } of messages) {
      if (message.kind === 'dictionary') dictionaries.push({ id: message.id, isDelta: message.isDelta, offset });
      else if (message.kind !== 'records') throw new TypeError('a message is out of place');
      else {
        const { length = 0, compression, nodes } = message.body.header;
        if (nodes[0].length !== length) throw new RangeError('a batch and its columns differ in length');
        // Several threads can share a batch that is not compressed.
        for (let start = 0, rows; start < length; start += rows, firstRow += rows) {
          rows = compression ? length : Math.min(length - start, segmentRows * 2);
          if (parts.push({ firstRow, rows, offset, start, dictionaries: dictionaries.length }) > LIMITS.fileParts)
            throw limitError('program_limit_exceeded', `a file may have at most ${LIMITS.fileParts} record batches`);
        }
      }
    }
    return { columns, plan: { fields, dictionaries }, parts };
  },

  async *read(source, { fields, dictionaries }, parts, wanted) {
    const shapes = fields.map(({ shape }) => shape);
    const decoded = new Map<number, { readonly last: number | undefined; readonly column: Column }>();
    for (const part of parts) {
      const body = await bodyAt(source.file, part.offset);
      const arrays = await openArrays(source.file, body, fields);
      const bytes = ((body.end - body.start) * part.rows) / arrays[0].length;
      yield* inBatches(source, { ...part, bytes }, (batch) => {
        const reading: ArrayReading = {
          ...batch,
          async dictionary({ id, values }) {
            const sent = dictionaries.slice(0, part.dictionaries).filter((each) => each.id === id);
            const offsets = sent.slice(sent.findLastIndex(({ isDelta }) => !isDelta)).map(({ offset }) => offset);
            let held = decoded.get(id);
            if (!held || held.last !== offsets.at(-1))
              decoded.set(
                id,
                (held = { last: offsets.at(-1), column: await readDictionary(reading, values, offsets) }),
              );
            return held.column;
          },
        };
        const start = part.start + batch.firstRow - part.firstRow;
        return readColumns(wanted, shapes, batch.firstRow, (at) =>
          readArray(reading, arrays[at], start, start + batch.rows),
        );
      });
    }
  },
};
