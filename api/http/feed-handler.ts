import type { Request, Response } from 'express';
import { z } from 'zod';
import type { FeedReader } from '../../src/feeds/feed-reader.js';
import type { Wanted } from '../../src/feeds/row-filter.js';
import { DogearError, quoted } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { Ticket } from './admission.js';
import { FeedBody } from './feed-body.js';
import { streamEvents, wantsEvents } from './feed-events.js';
import { fieldsOf, validated, wholeNumber } from './input.js';
import { cursorUrl } from './links.js';
import { LOCAL_CALLER } from './loopback.js';
import { MEDIA_TYPES, type PageOptions, pageOptions } from './page-options.js';

type FeedRoute = Request<{ name?: string; token?: string }>;

const sinceSchema = z.object({ since: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional() });

const badRequest = (message: string) => new DogearError('bad_request', message);

function feedOptions(request: Request) {
  const fields = fieldsOf(request);
  const options = pageOptions(request, fields);
  const { since } = validated(sinceSchema, fields);
  if (options.format !== 'json') throw badRequest('a feed comes as JSON or as server-sent events, in no other format');
  if (options.count || options.offset !== undefined) throw badRequest('a feed has no "count" or "offset"');
  if (since !== undefined && options.snapshot !== undefined) throw badRequest('give "since" or "snapshot", not both');
  return { ...options, since };
}

/** Here an empty value counts: it is the empty text. */
function whereOf({ query }: Request): Wanted[] {
  const names = Object.keys(query).filter((name) => /^where\b/.test(name));
  return names.sort().map((name) => {
    const value = query[name];
    if (!name.startsWith('where.')) throw badRequest(`${quoted(name)} must have the form where.COLUMN=VALUE`);
    if (typeof value !== 'string') throw badRequest(`${quoted(name)} may be given only once`);
    return [name.slice('where.'.length), value];
  });
}

/** A request may repeat how its feed was opened, but not contradict it. */
function checkSameFeed({ feed }: FeedReader, name: string | undefined, where: readonly Wanted[]): void {
  const isSame =
    where.length === 0 || JSON.stringify(where) === JSON.stringify(feed.matches.map(({ wanted }) => wanted));
  if (!isSame || (name ?? feed.name) !== feed.name) throw badRequest('the cursor belongs to a different feed');
}

async function sendPage(reader: FeedReader, response: Response, options: PageOptions, publicUrl?: URL) {
  const consumer = new FeedBody(reader, options, Ticket.of(response));
  const page = await reader.page({ consumer, limit: options.limit ?? 1000, waitMs: options.waitMs });
  const fields = JSON.stringify({
    has_more: true,
    next_cursor: page.next,
    snapshot: page.snapshot,
    up_to_date: page.isUpToDate,
    expires_at: new Date(page.expiresAt).toISOString(),
  });
  const body = Buffer.concat([
    Buffer.from(`{"columns":${JSON.stringify(reader.feed.columns)},"data":[`),
    // Without the last item's comma.
    consumer.contents.subarray(0, -1),
    Buffer.from(`],${fields.slice(1)}`),
  ]);
  response.writeHead(200, {
    'Content-Type': `${MEDIA_TYPES.json}; charset=utf-8`,
    'Content-Length': body.length,
    'Cache-Control': 'no-store',
    Link: `<${cursorUrl(response.req, page.next, options.query, publicUrl)}>; rel="next"`,
    'Dogear-Next-Cursor': page.next,
  });
  response.end(body);
}

/** Answers a request that opens or continues a change feed. */
export function feedHandler({ feeds }: Service, publicUrl?: URL) {
  async function begin(request: FeedRoute, response: Response) {
    Ticket.of(response).follow();
    const [options, where] = [feedOptions(request), whereOf(request)];
    const { name } = request.params;
    const token = request.get('Last-Event-ID') || (request.params.token ?? options.cursor);
    if (token === undefined)
      return { options, reader: await feeds.open({ ...options, name: name ?? '', where }, LOCAL_CALLER) };
    const reader = await feeds.resume(token, LOCAL_CALLER);
    checkSameFeed(reader, name, where);
    return { options, reader };
  }

  return async (request: FeedRoute, response: Response): Promise<void> => {
    const { reader, options } = await begin(request, response);
    Ticket.of(response).whenOver(() => reader.stop());
    await reader.renewing((wantsEvents(request) ? streamEvents : sendPage)(reader, response, options, publicUrl));
  };
}
