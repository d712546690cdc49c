import { ARROW_FILE } from '../formats/arrow/arrow-file.js';
import type { FileFormat } from '../formats/file-format.js';
import { PARQUET_FILE } from '../formats/parquet/parquet-file.js';
import { textFile } from '../formats/text-file.js';

export const FILE_FORMATS = {
  ndjson: textFile('ndjson'),
  csv: textFile('csv'),
  'csv-raw': textFile('csv-raw'),
  parquet: PARQUET_FILE,
  arrow: ARROW_FILE,
} satisfies Record<string, FileFormat>;

export type FileFormatName = keyof typeof FILE_FORMATS;
export type Compression = 'gzip' | 'none';

export function extensionOf({ format, compression }: { format: FileFormatName; compression: Compression }): string {
  return `${FILE_FORMATS[format].extension}${compression === 'gzip' ? '.gz' : ''}`;
}
