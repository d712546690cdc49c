import type { ResultColumn } from '../plan/logical.js';
import { ByteSink } from './byte-sink.js';
import type { FileFormat } from './file-format.js';
import { resultFormat } from './result-format.js';

/** NDJSON or CSV, spelled as in a page. */
export function textFile(format: 'ndjson' | 'csv' | 'csv-raw'): FileFormat {
  const spelling = (columns: readonly ResultColumn[]) =>
    resultFormat(columns, { format, shape: 'objects', bigints: 'auto' });
  return {
    extension: format === 'ndjson' ? 'ndjson' : 'csv',
    mediaType: format === 'ndjson' ? 'application/x-ndjson' : 'text/csv; charset=utf-8',
    header: (columns) => Buffer.from(spelling(columns).opening),
    createPart(columns, maxBytes, room = Buffer.allocUnsafeSlow(maxBytes)) {
      const { rows } = spelling(columns);
      const sink = new ByteSink(room);
      return {
        add: (batch) => rows.write(batch, sink, maxBytes),
        get isFull() {
          return sink.length >= maxBytes;
        },
        finish: () => ({ bytes: sink.contents() }),
      };
    },
    footer: () => new Uint8Array(0),
  };
}
