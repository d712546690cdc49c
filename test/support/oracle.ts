import pg from 'pg';
import type { Parameter } from '../../src/sql/binding.js';
import type { TypeName } from '../../src/types/sql-type.js';
import type { Answer } from './answers.js';
import { startPostgres } from './processes.js';

const TYPE_NAMES: Record<number, TypeName> = {
  16: 'boolean',
  20: 'bigint',
  21: 'smallint',
  23: 'integer',
  25: 'text',
  700: 'real',
  701: 'double precision',
  1043: 'varchar',
  1082: 'date',
  1114: 'timestamp',
  1184: 'timestamptz',
  1700: 'numeric',
};

/** Values stay text. Booleans are spelled out, as a cast to text spells them. */
const AS_TEXT = {
  getTypeParser: (oid: number) => (text: string) => (TYPE_NAMES[oid] === 'boolean' ? String(text === 't') : text),
} as pg.CustomTypesConfig;

export type Oracle = Awaited<ReturnType<typeof startOracle>>;

/** A real PostgreSQL that says what each query should give. */
export async function startOracle() {
  const server = await startPostgres({ jit: 'off' });
  const client = new pg.Client({ connectionString: server.url, types: AS_TEXT });
  await client.connect();
  return {
    /** Replaces all tables by those that the statements make. */
    async load(sql: string): Promise<void> {
      await client.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${sql}`);
    },
    async answer(text: string, params: readonly Parameter[] = []): Promise<Answer> {
      try {
        const { fields, rows } = await client.query({ text, values: [...params], rowMode: 'array' });
        return { columns: fields.map(({ name, dataTypeID }) => ({ name, type: TYPE_NAMES[dataTypeID] })), rows };
      } catch (error) {
        if (error instanceof pg.DatabaseError) return { sqlstate: error.code };
        throw error;
      }
    },
    async stop(): Promise<void> {
      await client.end();
      await server.stop();
    },
  };
}
