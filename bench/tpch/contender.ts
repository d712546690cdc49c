import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { TpcTable } from '../../conformance/read/tpc.js';
import type { Row } from '../../test/support/engine.js';
import { removeFolder } from '../../test/support/processes.js';

/** A system with the TPC-H tables loaded. */
export interface Contender {
  readonly name: string;
  /** Receives the whole answer. */
  run(sql: string): Promise<unknown>;
  stop(): Promise<void>;
}

export interface Peer extends Contender {
  readonly version: string;
  /** Whether these rows answer the query. */
  confirms(sql: string, rows: readonly Row[]): Promise<boolean>;
}

export interface Setting {
  readonly tables: readonly TpcTable[];
  /** Each system keeps its loaded tables in a folder inside this one. */
  readonly cache: string;
  readonly threads: number;
}

/** A folder in the cache. It is emptied unless an earlier `fill` came to its end. */
export function cachedFolder(cache: string, name: string, reload = false) {
  const folder = path.join(cache, name);
  const mark = `${folder}.loaded`;
  if (reload || !existsSync(folder) || !existsSync(mark)) [mark, folder].forEach(removeFolder);
  mkdirSync(folder, { recursive: true });
  return {
    folder,
    fill: async (load: () => Promise<void>): Promise<void> => {
      if (existsSync(mark)) return;
      console.log(`Loading ${folder}`);
      await load();
      writeFileSync(mark, '');
    },
  };
}
