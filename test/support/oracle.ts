import pg from 'pg';
import type { Parameter } from '../../src/sql/binding.js';
import { arrayOf, ELEMENT_TYPES, type ElementType, type TypeName } from '../../src/types/sql-type.js';
import type { Answer } from './answers.js';
import { startPostgres } from './processes.js';

/** The OID of each type, and of its array. */
const OIDS: Record<ElementType, [number, number]> = {
  boolean: [16, 1000],
  bytea: [17, 1001],
  bigint: [20, 1016],
  smallint: [21, 1005],
  integer: [23, 1007],
  text: [25, 1009],
  json: [114, 199],
  real: [700, 1021],
  'double precision': [701, 1022],
  bpchar: [1042, 1014],
  varchar: [1043, 1015],
  date: [1082, 1182],
  time: [1083, 1183],
  timestamp: [1114, 1115],
  timestamptz: [1184, 1185],
  interval: [1186, 1187],
  numeric: [1700, 1231],
  uuid: [2950, 2951],
  jsonb: [3802, 3807],
};

const TYPE_NAMES: Record<number, TypeName> = Object.fromEntries(
  ELEMENT_TYPES.flatMap((type) => [type, arrayOf(type)].map((name, at) => [OIDS[type][at], name])),
);

/** Values stay text. Booleans are spelled out, as a cast to text spells them. */
export const AS_TEXT = {
  getTypeParser: (oid: number) => (text: string) => (TYPE_NAMES[oid] === 'boolean' ? String(text === 't') : text),
} as pg.CustomTypesConfig;

export type Oracle = Awaited<ReturnType<typeof startOracle>>;

/** A real PostgreSQL that says what each query should give. */
export async function startOracle() {
  const server = await startPostgres({ jit: 'off' });
  const client = new pg.Client({ connectionString: server.url, types: AS_TEXT });
  await client.connect();
  const run = async (text: string, params: readonly Parameter[]): Promise<{ answer: Answer; count?: number }> => {
    try {
      const { fields, rows, rowCount } = await client.query({ text, values: [...params], rowMode: 'array' });
      const columns = fields.map(({ name, dataTypeID }) => ({ name, type: TYPE_NAMES[dataTypeID] }));
      return { answer: { columns, rows }, count: rowCount ?? 0 };
    } catch (error) {
      if (error instanceof pg.DatabaseError) return { answer: { sqlstate: error.code } };
      throw error;
    }
  };
  return {
    /** Replaces all tables by those that the statements make. */
    async load(sql: string): Promise<void> {
      await client.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${sql}`);
    },
    async answer(text: string, params: readonly Parameter[] = []): Promise<Answer> {
      return (await run(text, params)).answer;
    },
    /** For one statement that changes rows: how many, and what it returns. */
    async change(text: string): Promise<Answer & { count?: number }> {
      const { answer, count } = await run(text, []);
      return { ...(answer.columns?.length !== 0 && answer), count };
    },
    async stop(): Promise<void> {
      await client.end();
      await server.stop();
    },
  };
}
