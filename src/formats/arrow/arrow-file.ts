import type { FileFormat } from '../file-format.js';
import { fileFooter, schemaMessage } from './messages.js';
import { RecordBatchWriter } from './record-batch.js';

const MAGIC = Buffer.from('ARROW1\0\0');

/** Arrow's IPC file format. A part is one record batch, and its note is the length of that batch's metadata. */
export const ARROW_FILE: FileFormat = {
  extension: 'arrow',
  mediaType: 'application/vnd.apache.arrow.file',

  header: (columns) => Buffer.concat([MAGIC, schemaMessage(columns)]),

  createPart(columns, maxBytes) {
    const writer = new RecordBatchWriter(columns, maxBytes);
    return {
      add: (batch) => writer.add(batch),
      get isFull() {
        return writer.isFull;
      },
      finish() {
        const { bytes, metadataLength } = writer.write((length) => new Uint8Array(length));
        return { bytes, note: metadataLength };
      },
    };
  },

  footer(columns, parts) {
    const blocks = parts.map(({ offset, length, note }) => {
      const metadataLength = note as number;
      return { offset, metadataLength, bodyLength: length - metadataLength };
    });
    return fileFooter(columns, blocks);
  },
};
