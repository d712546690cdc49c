import * as arrow from '@uwdata/flechette';
import { Builder } from '@uwdata/flechette/src/encode/builder.js';
import { writeFooter } from '@uwdata/flechette/src/encode/footer.js';
import { writeMessage } from '@uwdata/flechette/src/encode/message.js';
import { encodeRecordBatch } from '@uwdata/flechette/src/encode/record-batch.js';
import { encodeSchema } from '@uwdata/flechette/src/encode/schema.js';
import { MemorySink } from '@uwdata/flechette/src/encode/sink.js';
import type { ResultColumn } from '../../plan/logical.js';
import { ARROW_TYPES } from '../../storage/arrow-buffers.js';
import { DECLARED_TYPES_KEY, declaredTypesNote } from '../columnar/declared-types.js';
import { elementColumn, requireColumns, valueType } from '../columnar/value-type.js';

// The metadata of Arrow's IPC format.

const SCHEMA_MESSAGE = 1;
const RECORD_BATCH_MESSAGE = 3;

export const END_OF_STREAM = Uint8Array.of(255, 255, 255, 255, 0, 0, 0, 0);

export type BatchLayout = Parameters<typeof encodeRecordBatch>[1];
export type Block = Parameters<typeof writeFooter>[3][number];

const OTHER_TYPES = { json: arrow.utf8(), uuid: arrow.utf8(), bytea: arrow.binary() };

function arrowType(column: ResultColumn): arrow.DataType {
  const element = elementColumn(column);
  if (element) return arrow.list(arrow.field('item', arrowType(element)));
  const type = valueType(column);
  return type.kind === 'decimal'
    ? arrow.decimal128(type.precision, type.scale)
    : { ...ARROW_TYPES, ...OTHER_TYPES }[type.kind];
}

function schemaOf(columns: readonly ResultColumn[]): arrow.Schema {
  requireColumns(columns, 'Arrow');
  return {
    fields: columns.map((column) => arrow.field(column.name, arrowType(column))),
    metadata: new Map([[DECLARED_TYPES_KEY, declaredTypesNote(columns)]]),
  };
}

function built(write: (builder: Builder) => void): Uint8Array {
  const sink = new MemorySink();
  write(new Builder(sink));
  return sink.finish();
}

export function schemaMessage(columns: readonly ResultColumn[]): Uint8Array {
  return built((builder) => writeMessage(builder, SCHEMA_MESSAGE, encodeSchema(builder, schemaOf(columns)), 0));
}

/** What comes before a record batch's body. */
export function batchMetadata(layout: BatchLayout, bodyLength: number): Uint8Array {
  return built((builder) =>
    writeMessage(builder, RECORD_BATCH_MESSAGE, encodeRecordBatch(builder, layout), bodyLength),
  );
}

/** All that follows a file's record batches: the end of the stream, the footer, its length and the magic bytes. */
export function fileFooter(columns: readonly ResultColumn[], blocks: Block[]): Uint8Array {
  return built((builder) => writeFooter(builder, schemaOf(columns), [], blocks, null));
}
