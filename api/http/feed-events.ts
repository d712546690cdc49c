import type { ErrorRequestHandler, Request, Response } from 'express';
import type { Logger } from 'pino';
import type { FeedPage, FeedReader } from '../../src/feeds/feed-reader.js';
import { type FeedPosition, isFeedToken } from '../../src/feeds/position.js';
import { hasCode } from '../../src/types/errors.js';
import type { Batch } from '../../src/vector/batch.js';
import { Ticket } from './admission.js';
import { FeedBody } from './feed-body.js';
import { MEDIA_TYPES, type PageOptions } from './page-options.js';
import { problemOf } from './problems.js';
import { writeOut } from './write-out.js';

const EVENT_STREAM = 'text/event-stream';

const HEARTBEAT = ': heartbeat\n\n';
const HEARTBEAT_MS = 15_000;
/** No more is read until the client has taken this much. */
const WRITE_BYTES = 256 * 1024;
const RECONNECT_MS = 500;

export function wantsEvents(request: Request): boolean {
  return request.accepts(MEDIA_TYPES.json, EVENT_STREAM) === EVENT_STREAM;
}

/** JSON text has no line break, so nothing in it can end the event. */
function event(name: string, data: unknown, id?: string): string {
  return `event: ${name}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
}

function beginEvents(response: Response): void {
  response.writeHead(200, {
    'Content-Type': `${EVENT_STREAM}; charset=utf-8`,
    'Cache-Control': 'no-store',
    'X-Accel-Buffering': 'no',
  });
  response.write(`retry: ${RECONNECT_MS}\n\n`);
}

/** Each item is an event, whose id is the token of the position after it. */
class EventsBody extends FeedBody {
  private readonly ids: string[] = [];

  constructor(reader: FeedReader, options: PageOptions, ticket: Ticket) {
    super(reader, options, ticket, '\n', WRITE_BYTES);
  }

  override write(items: Batch, first: FeedPosition): number {
    const taken = super.write(items, first);
    for (let at = 1; at <= taken; at++) this.ids.push(this.reader.tokenAt({ ...first, row: first.row + at }));
    return taken;
  }

  get events(): string {
    const lines = this.contents.toString().split('\n');
    return this.ids.map((id, at) => `id: ${id}\ndata: ${lines[at]}\n\n`).join('');
  }
}

/** With the id of a later snapshot, a client that sees no items for days does not fall behind. */
function closingEvent({ items, isUpToDate, snapshot, next }: FeedPage, lastId: string | undefined): string {
  if (isUpToDate && next !== lastId) return event('up_to_date', { snapshot }, next);
  return items > 0 ? '' : HEARTBEAT;
}

/** Ends when the reader is stopped. `wait_ms` can make heartbeats more frequent. */
export async function streamEvents(reader: FeedReader, response: Response, options: PageOptions): Promise<void> {
  const ticket = Ticket.of(response);
  const heartbeatMs = Math.min(Math.max(options.waitMs, 100), HEARTBEAT_MS);
  let lastId: string | undefined;
  const send = async (waitMs: number) => {
    ticket.follow();
    const opening = response.headersSent ? '' : event('columns', { columns: reader.feed.columns }, reader.token);
    const consumer = new EventsBody(reader, options, ticket);
    const page = await reader.page({ consumer, limit: options.limit ?? 1000, waitMs });
    const bytes = Buffer.from(opening + consumer.events + closingEvent(page, lastId));
    lastId = page.next;
    if (!response.headersSent) beginEvents(response);
    ticket.holdPage(bytes.length * 2);
    if (!response.destroyed && response.req.method !== 'HEAD') await writeOut(response, bytes);
  };
  // The first page comes before the status, since only a status stops a client from coming back to a feed that has ended.
  await send(0);
  while (response.req.method !== 'HEAD' && !reader.isStopped) {
    await send(heartbeatMs).catch((error: unknown) => {
      if (!hasCode(error, 'too_busy')) throw error;
      response.write(HEARTBEAT);
    });
  }
  reader.checkOpen();
  response.end();
}

/** An EventSource gives up at any status but 200, so a failure that may pass is an event even if it comes first. */
export function answerByEvent(log: Logger): ErrorRequestHandler<{ token?: string }> {
  return (error: unknown, request, response, next) => {
    const { token } = request.params;
    const problem = problemOf(error);
    const isEvent = response.headersSent || problem.status === 429 || problem.status === 503;
    if (!isEvent || !wantsEvents(request) || (token !== undefined && !isFeedToken(token))) return next(error);
    if (problem.status === 500) log.error({ err: error }, 'request failed');
    if (!response.headersSent) beginEvents(response);
    response.end(event('error', problem));
  };
}
