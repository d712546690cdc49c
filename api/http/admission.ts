import type { RequestHandler, Response } from 'express';
import { DogearError } from '../../src/types/errors.js';
import type { Lifecycle } from './probes.js';

const MB = 2 ** 20;

/** What every request is taken to hold: its first page buffer and its operators. */
const BASE_BYTES = MB / 4;
/** A request that runs longer is heavy, and is taken to hold batches and task results of `HEAVY_BYTES`. */
const LIGHT_MS = 250;
const HEAVY_BYTES = 4 * MB;
/** A body is held as bytes, text and values. An upload is read in pieces, so it holds no more than the ceiling. */
const BODY_FACTOR = 4;
const BODY_CEILING = 32 * MB;
/** A request that holds more is large. Large ones together leave a quarter of the budget to the small. */
const SMALL_BYTES = MB;
const LARGE_SHARE = 0.75;
/** A large request is given up if its client reads nothing of the reply, or sends nothing of the body, for this long. */
const STALL_MS = 300_000;
/** A feed's reader mostly waits. It takes none of the budget for a page of this size, and readers are counted instead. */
export const FEED_PAGE_BYTES = 4096;
const BUDGET_PER_FEED_READER = 8192;
const DRAIN_CHECK_MS = 100;

export function tooBusy(): DogearError {
  return new DogearError('too_busy', 'the server is too busy for this request; try again');
}

/** Bounds the memory that requests hold, from their arrival until their last byte has gone out. Nothing queues. */
export class Admission {
  requests = 0;
  heldBytes = 0;
  largeBytes = 0;
  readonly budgetBytes: number;
  readonly feedReaders = new Set<Ticket>();
  private drainCheck: NodeJS.Timeout | undefined;

  /** `memoryBytes` is what the process has for caches and queries. */
  constructor(
    memoryBytes: number,
    readonly lifecycle: Lifecycle,
  ) {
    this.budgetBytes = Math.max(memoryBytes / 4, 64 * MB);
  }

  readonly admit: RequestHandler = (request, response, next) => {
    const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
    const bodyBytes = Math.min((chunked ? MB : Number(length ?? 0)) * BODY_FACTOR, BODY_CEILING);
    const ticket = new Ticket(this, response);
    if (!ticket.tryToHold(BASE_BYTES + bodyBytes)) throw tooBusy();
    this.requests++;
    // A pipelined response that has not had its turn is not told when the connection closes.
    const waiting = response.socket ? undefined : request.socket;
    const release = () => {
      waiting?.off('close', release);
      ticket.release();
    };
    response.on('close', release);
    waiting?.on('close', release);
    response.locals.ticket = ticket;
    next();
  };

  /** Readers that wait take no steps between which to notice a drain, so one timer does that for all. */
  admitFeedReader(ticket: Ticket): void {
    const { feedReaders } = this;
    if (feedReaders.size >= this.budgetBytes / BUDGET_PER_FEED_READER) throw tooBusy();
    feedReaders.add(ticket);
    this.drainCheck ??= setInterval(() => {
      if (this.lifecycle.phase === 'draining') for (const reader of feedReaders) reader.onOver?.();
      if (feedReaders.size === 0) this.drainCheck = void clearInterval(this.drainCheck);
    }, DRAIN_CHECK_MS).unref();
  }
}

const largePart = (bytes: number) => (bytes > SMALL_BYTES ? bytes : 0);

/** One request's share of the budget. */
export class Ticket {
  /** Whether the request turned heavy when there was no room for that. */
  wasCrowdedOut = false;
  onOver: (() => void) | undefined;
  private bytes = 0;
  private pageBytes = BASE_BYTES;
  private heavyAt = performance.now() + LIGHT_MS;
  private isReleased = false;
  private readsFeed = false;
  private watchesStalls = false;

  constructor(
    private readonly admission: Admission,
    private readonly response: Response,
  ) {}

  static of(response: Response): Ticket {
    return response.locals.ticket as Ticket;
  }

  get isDraining(): boolean {
    return this.admission.lifecycle.phase === 'draining';
  }

  get isRoomScarce(): boolean {
    return this.admission.heldBytes > this.admission.budgetBytes / 2;
  }

  /** Gives up all that it holds, before each page of a feed. */
  follow(): void {
    this.resize(0);
    this.pageBytes = FEED_PAGE_BYTES;
    if (this.readsFeed || this.isReleased) return;
    this.admission.admitFeedReader(this);
    this.readsFeed = true;
    this.watchStalls();
  }

  /** For a feed: calls `stop` once the client has left or the process drains. */
  whenOver(stop: () => void): void {
    this.onOver = stop;
    if (this.isReleased) stop();
  }

  /** Asked between steps of work. */
  isCrowdedOut(): boolean {
    if (performance.now() >= this.heavyAt) {
      this.heavyAt = Infinity;
      this.wasCrowdedOut = !this.tryToHold(HEAVY_BYTES);
    }
    return this.wasCrowdedOut;
  }

  /** Accounts for a page buffer that has grown. Once a reply has begun it cannot be refused, and a feed's is cut short. */
  holdPage(bytes: number): void {
    const more = bytes - this.pageBytes;
    if (more <= 0) return;
    if (this.response.headersSent || this.readsFeed) this.resize(this.bytes + more);
    else if (!this.tryToHold(more)) throw tooBusy();
    this.pageBytes = bytes;
  }

  /** The only large request always has room, so that no request is too large ever to be served. */
  tryToHold(more: number): boolean {
    const { heldBytes, largeBytes, budgetBytes } = this.admission;
    const bytes = this.bytes + more;
    const othersLarge = largeBytes - largePart(this.bytes);
    const fits = heldBytes + more <= budgetBytes;
    const mayHold =
      bytes > SMALL_BYTES ? othersLarge === 0 || (fits && othersLarge + bytes <= budgetBytes * LARGE_SHARE) : fits;
    if (mayHold) this.resize(bytes);
    return mayHold;
  }

  release(): void {
    if (this.isReleased) return;
    this.resize(0);
    this.admission.requests--;
    this.admission.feedReaders.delete(this);
    this.isReleased = true;
    this.onOver?.();
  }

  private watchStalls(): void {
    const { response } = this;
    if (this.watchesStalls) return;
    this.watchesStalls = true;
    const { req: request } = response;
    const waitsForClient = () => response.writableLength > 0 || (!request.complete && request.readableLength === 0);
    response.setTimeout(STALL_MS, () => waitsForClient() && response.socket?.resetAndDestroy());
  }

  private resize(bytes: number): void {
    if (this.isReleased) return;
    const { admission } = this;
    if (bytes > SMALL_BYTES) this.watchStalls();
    admission.heldBytes += bytes - this.bytes;
    admission.largeBytes += largePart(bytes) - largePart(this.bytes);
    this.bytes = bytes;
  }
}
