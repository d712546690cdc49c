import { expect } from 'vitest';

/** A reader of one feed, which folds its items into rows and checks their order. */
export function follow(client, table, opening = {}) {
  const counts = new Map();
  let last = { snapshot: -1, diff: -1 };
  const reader = {
    token: undefined,
    fold({ snapshot, diff, row }) {
      if (snapshot < last.snapshot || (snapshot === last.snapshot && diff < last.diff))
        throw new Error(`${JSON.stringify({ snapshot, diff })} came after ${JSON.stringify(last)}`);
      const key = JSON.stringify(row);
      if (snapshot > last.snapshot) last.removed = new Set();
      if (diff < 0) last.removed.add(key);
      else if (last.removed.has(key)) throw new Error(`${key} went and came in one commit`);
      last = { ...last, snapshot, diff };
      counts.set(key, (counts.get(key) ?? 0) + diff);
      if (opening.since === undefined && counts.get(key) < 0) throw new Error(`${key} went but was not there`);
    },
    /** The next page's request, which moves nothing. */
    request(options = {}) {
      const query = { shape: 'arrays', wait_ms: 0, ...options };
      if (reader.token) return client.fetch(reader.token, query);
      return client.get(`/v1/tables/${table}/changes`).query({ ...opening, ...query });
    },
    async page(options) {
      const { status, body } = await reader.request(options);
      expect(status, body.detail).toBe(200);
      reader.token = body.next_cursor;
      body.data.forEach(reader.fold);
      return body;
    },
    /** The items until it is up to date, as `[diff, ...row]`. */
    async catchUp(options) {
      const pages = [await reader.page(options)];
      while (!pages.at(-1).up_to_date) pages.push(await reader.page(options));
      return pages.flatMap(({ data }) => data.map(({ diff, row }) => [diff, ...row]));
    },
    rows: () => [...counts].flatMap(([key, count]) => Array(count).fill(key)).sort(),
  };
  return reader;
}

export async function sortedRows(client, sql) {
  return (await client.rows(sql, { limit: 100_000 })).map((row) => JSON.stringify(row)).sort();
}

const EVENT = /(?<=\n\n)(?:event: (\w+)\n)?(?:id: (\S+)\n)?data: ([^\r\n]*)\n\n/g;

/** Collects the text of a stream of events until it ends or is closed. */
export async function openEvents(url, headers = {}) {
  const closer = new AbortController();
  const response = await fetch(url, { headers: { accept: 'text/event-stream', ...headers }, signal: closer.signal });
  const stream = {
    response,
    text: '',
    close: () => closer.abort(),
    events: () =>
      [...stream.text.matchAll(EVENT)].map(([, name = 'message', id, data]) => ({ name, id, data: JSON.parse(data) })),
  };
  stream.ended = (async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) stream.text += text;
  })();
  stream.ended.catch(() => undefined);
  return stream;
}
