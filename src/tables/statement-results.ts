import { ByteSink } from '../formats/byte-sink.js';
import { type FormatOptions, resultFormat, withUniqueNames } from '../formats/result-format.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Vacuum } from '../sql/statements/bind-vacuum.js';
import type { Write } from '../sql/statements/bind-write.js';
import { limitError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import type { Batch } from '../vector/batch.js';
import type { Committed } from './committer.js';

export interface StatementResult {
  readonly command: (Write | Vacuum)['command'];
  readonly row_count: number;
  /** The `columns` and `data` of RETURNING, as JSON text, which keeps every digit. */
  readonly returned?: string;
}

export type RowOptions = Partial<Pick<FormatOptions, 'shape' | 'bigints'>>;

/** Encodes what the statements of one request return, as pages are encoded. */
export class ReturnedRows {
  private room: number = LIMITS.returningBytes;

  constructor(private readonly options: RowOptions) {}

  /** `run` is given the function to call with each batch. */
  async of(columns: readonly ResultColumn[], run: (add: (rows: Batch) => void) => Promise<number>) {
    const { shape = 'objects', bigints = 'auto' } = this.options;
    const { opening, rows: encoder } = resultFormat(withUniqueNames(columns), { format: 'json', shape, bigints });
    const sink = new ByteSink();
    try {
      const count = await run((rows) => {
        encoder.write(rows, sink, this.room + 1);
        if (sink.length <= this.room) return;
        const message = `RETURNING may give at most ${LIMITS.returningBytes} bytes in one request; nothing was written`;
        throw limitError('program_limit_exceeded', message, { hint: 'Leave it out, and query the rows afterwards.' });
      });
      this.room -= sink.length;
      // Each row ends in a comma.
      return { row_count: count, returned: `${opening}${sink.contents().toString().slice(0, -1)}]}` };
    } finally {
      sink.release();
    }
  }
}

export function resultsAsJson({ snapshot, results }: Committed<{ results: readonly StatementResult[] }>): string {
  const objects = results.map(({ returned, ...counted }) => {
    const text = JSON.stringify(counted);
    return returned === undefined ? text : `${text.slice(0, -1)},${returned.slice(1)}`;
  });
  return `{"snapshot":${snapshot},"results":[${objects.join()}]}`;
}
