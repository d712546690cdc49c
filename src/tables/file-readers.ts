import type { FileReader } from '../formats/incoming-file.js';

/** The formats that can be loaded, besides CSV and TSV. */
export const FILE_READERS = {} as const satisfies Record<string, FileReader>;

export type LoadFormat = 'csv' | 'tsv' | keyof typeof FILE_READERS;

/** The media types of each format. */
export const MEDIA_TYPES: Readonly<Record<LoadFormat, readonly string[]>> = {
  csv: ['text/csv', 'application/csv'],
  tsv: ['text/tab-separated-values'],
};

export const LOAD_FORMATS = Object.keys(MEDIA_TYPES) as readonly LoadFormat[];
