import supertest from 'supertest';
import { checkResponse } from './openapi.js';

/** Superagent leaves the body of an unknown media type unread. */
function readText(response, done) {
  let text = '';
  response.setEncoding('utf8').on('data', (part) => (text += part));
  response.on('end', () => {
    response.text = text;
    done(null, /[/+]json\b/.test(response.headers['content-type']) ? JSON.parse(text) : {});
  });
}

/** The path and query of the link or redirect that a response gives, if it gives one. */
export function nextPath({ headers }) {
  const url = headers.location ?? /^<(.+)>; rel="next"$/.exec(headers.link)?.[1];
  return url?.replace(/^http:\/\/[^/]+/, '');
}

export function rowsOf(responses) {
  return responses.flatMap(({ body }) => body.data ?? []);
}

export function range(from, to) {
  return Array.from({ length: to - from }, (_, at) => from + at);
}

/** Sends each request to the next of `servers()` in turn, and checks each response against openapi.yaml. */
export function createClient(servers) {
  let turn = 0;
  const send = (method, path) => {
    const { url } = servers()[turn++ % servers().length];
    return supertest(url)[method](path).buffer().parse(readText).expect(checkResponse);
  };
  const client = {
    get: (path) => send('get', path),
    post: (path) => send('post', path),
    delete: (path) => send('delete', path),
    query: (sql, options = {}) => client.post('/v1/query').send({ sql, ...options }),
    fetch: (token, options = {}) => client.get(`/v1/cursors/${token}`).query(options),
    write: (sql, params = []) => client.post('/v1/statements').send({ sql, params }),
    load: (table, csv, options = {}) =>
      client
        .post(`/v1/tables/${encodeURIComponent(table)}/rows`)
        .query(options)
        .type('text/csv')
        .send(csv),

    /** Every response from `first` on, following links and redirects. */
    async follow(first, fetch = (path) => client.get(path)) {
      const responses = [await first];
      for (let path; (path = nextPath(responses.at(-1))) !== undefined;) responses.push(await fetch(path));
      const { status, text } = responses.at(-1);
      if (status !== 200) throw new Error(`paging ended with ${status}: ${text}`);
      return responses;
    },

    /** All the rows of a query, as arrays. */
    async rows(sql, options = {}) {
      return rowsOf(await client.follow(client.query(sql, { shape: 'arrays', ...options })));
    },
  };
  return client;
}
