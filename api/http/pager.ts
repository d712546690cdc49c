import type { OutgoingHttpHeaders } from 'node:http';
import type { Request, Response } from 'express';
import type { Cursors, Page, PageRequest } from '../../src/cursors/cursors.js';
import { Deadline } from '../../src/runtime/deadline.js';
import type { Parameter } from '../../src/sql/binding.js';
import { Ticket, tooBusy } from './admission.js';
import { cursorUrl } from './links.js';
import { LOCAL_CALLER } from './loopback.js';
import { createPageBody, type PageBody } from './page-body.js';
import { MEDIA_TYPES, type PageOptions } from './page-options.js';
import { writeOut } from './write-out.js';

/** A streamed result is fetched in pages of this many rows. */
const STREAM_ROWS = 20_000;

/** Answers one request for rows. */
export class Pager {
  constructor(
    private readonly cursors: Cursors,
    private readonly request: Request,
    private readonly response: Response,
    private readonly options: PageOptions,
    private readonly publicUrl?: URL,
  ) {}

  async open(sql: string, parameters: readonly Parameter[]): Promise<void> {
    const { snapshot, ttlMs, offset } = this.options;
    const page = await this.cursors.open({ sql, parameters, snapshot, ttlMs }, this.firstRequest(offset));
    if (!this.isStream(page) && !this.isRefused(page) && !this.response.destroyed) return this.send(page);
    // Nobody has the token of a cursor that is streamed from its opening, refused, or abandoned.
    const token = page.next ?? page.previous;
    await this.answer(page).finally(
      async () => token && this.cursors.close(token, LOCAL_CALLER).catch(() => undefined),
    );
  }

  /** A request that repeats the cursor's `sql` repeats its first `offset` too, which is therefore ignored. */
  async continue(token: string, sql?: string): Promise<void> {
    const page = await this.cursors.fetch(
      token,
      this.firstRequest(sql === undefined ? this.options.offset : undefined),
      sql,
    );
    return this.answer(page);
  }

  private async answer(page: Page<PageBody>): Promise<void> {
    if (this.isRefused(page)) throw tooBusy();
    return this.isStream(page) ? this.stream(page) : this.send(page);
  }

  /** A redirect would bring the client back at once, to a server that has no room for its query. */
  private isRefused({ rows, next }: Page<PageBody>): boolean {
    return rows === 0 && next !== null && Ticket.of(this.response).wasCrowdedOut;
  }

  private firstRequest(offset: number | undefined): PageRequest<PageBody> {
    const { limit = STREAM_ROWS, count, waitMs } = this.options;
    return this.pageRequest({ limit, offset, count }, waitMs, true);
  }

  private pageRequest(
    rows: Pick<PageRequest<PageBody>, 'limit' | 'offset' | 'count'>,
    waitMs: number,
    withOpening: boolean,
  ): PageRequest<PageBody> {
    const { response } = this;
    const ticket = Ticket.of(response);
    const mustStop = () =>
      response.destroyed || (!response.headersSent && (ticket.isDraining || ticket.isCrowdedOut()));
    return {
      ...rows,
      owner: LOCAL_CALLER,
      deadline: new Deadline(waitMs, mustStop),
      createConsumer: (columns) => createPageBody(columns, this.options, withOpening, ticket),
    };
  }

  private isStream(page: Page<PageBody>): boolean {
    return this.options.limit === undefined && (page.rows > 0 || page.next === null);
  }

  private headers({ total, snapshot }: Page<PageBody>): OutgoingHttpHeaders {
    const { format } = this.options;
    const headers: OutgoingHttpHeaders = {
      'Content-Type': format === 'arrow' ? MEDIA_TYPES.arrow : `${MEDIA_TYPES[format]}; charset=utf-8`,
      'Cache-Control': 'no-store',
    };
    if (format === 'json') return headers;
    return { ...headers, 'Dogear-Snapshot': snapshot, ...(total !== undefined && { 'Dogear-Total': total }) };
  }

  private send(page: Page<PageBody>): void {
    const { response, options } = this;
    const { next, consumer: body, progress } = page;
    const headers = this.headers(page);
    if (next !== null) {
      const url = cursorUrl(this.request, next, options.query, this.publicUrl);
      if (page.rows === 0 && options.redirects) {
        body.sink.release();
        response.status(303).set({ Location: url, 'Dogear-Next-Cursor': next, 'Cache-Control': 'no-store' });
        return void response.json({ next_cursor: next, progress });
      }
      headers.Link = `<${url}>; rel="next"`;
      headers['Dogear-Next-Cursor'] = next;
    }
    body.finish(page, true);
    headers['Content-Length'] = body.sink.length;
    response.writeHead(200, headers).end(body.sink.contents(), () => body.sink.release());
  }

  /** Once the reply has begun there is no deadline, and an error breaks the connection. */
  private async stream(first: Page<PageBody>): Promise<void> {
    const { response } = this;
    response.writeHead(200, this.headers(first));
    for (let page = first; ;) {
      page.consumer.finish(page, page.next === null);
      const { sink } = page.consumer;
      const writing = writeOut(response, sink.contents());
      // A slow reader is not an idle one.
      if (await (page.next === null ? writing : this.cursors.keepAlive(page.next, page.ttlMs, writing))) sink.release();
      if (page.next === null || response.destroyed || this.request.method === 'HEAD') return void response.end();
      page = await this.cursors.fetch(
        page.next,
        this.pageRequest({ limit: STREAM_ROWS, count: false }, Infinity, false),
      );
    }
  }
}
