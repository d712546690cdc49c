import type { MessageSpool } from '../../src/tables/sync/spool.js';
import type { Connection } from './connection.js';
import { SourceAway } from './failures.js';
import { formatLsn, type Lsn } from './slot.js';

const [KEEPALIVE, STATUS, BEGIN, COMMIT] = Buffer.from('krBC');
/** Of the frame around each message of pgoutput. */
const HEADER_BYTES = 25;
const EPOCH_MS = Date.UTC(2000, 0, 1);

const QUEUE_BYTES = 4 * 2 ** 20;
const STATUS_MS = 1000;
/** Each status asks for an answer, so a connection that is silent for this long is dead. */
const SILENCE_MS = 120_000;

/** Reads a slot's transactions. The source goes on sending while a batch is committed, until the queue is full. */
export class LogStream {
  /** Every transaction that committed before it has been read. */
  position: Lsn;
  /** When the last transaction that was read committed. */
  committedAt = 0;
  private acknowledged: Lsn;
  private queue: Buffer[] = [];
  private taken = 0;
  private queuedBytes = 0;
  private heardAt = performance.now();
  private isInTransaction = false;
  private failure: Error | undefined;
  private wake: (() => void) | undefined;
  private readonly timer: NodeJS.Timeout;

  /** With `end`, it reads only the transactions that committed before that. */
  constructor(
    private readonly connection: Connection,
    slot: string,
    start: Lsn,
    private readonly end?: Lsn,
  ) {
    this.position = this.acknowledged = start;
    const options = `proto_version '1', publication_names '${slot}'`;
    connection
      .copy(`START_REPLICATION SLOT ${slot} LOGICAL ${formatLsn(start)} (${options})`, (bytes) => this.receive(bytes))
      .then(
        () => this.fail(new SourceAway('the source ended the replication')),
        (error: Error) => this.fail(error),
      );
    this.timer = setInterval(() => this.sendStatus(), STATUS_MS);
  }

  get isAtEnd(): boolean {
    return this.position === this.end;
  }

  /**
   * Adds the changes of whole transactions to the spool. It returns at `dueAt` if it has any by then, and at `idleAt` if it
   * has none. A backlog is not waited for.
   */
  async read(spool: MessageSpool, dueAt: number, idleAt: number): Promise<void> {
    for (;;) {
      while (this.taken < this.queue.length && !this.isAtEnd) {
        this.accept(this.queue[this.taken++], spool);
        if (spool.isFull && this.isInTransaction) await spool.spill();
        const isDue = spool.isFull || spool.hasSpilled;
        if (isDue && !this.isInTransaction) return;
      }
      if (this.isAtEnd) return;
      const left = (spool.isEmpty ? idleAt : dueAt) - performance.now();
      if (this.failure) throw this.failure;
      if (left <= 0 && !this.isInTransaction) return;
      await this.more(this.isInTransaction ? STATUS_MS : left);
    }
  }

  /** The source may now discard its log up to there. */
  acknowledge(position: Lsn): void {
    this.acknowledged = position;
    this.sendStatus();
  }

  close(): void {
    clearInterval(this.timer);
    this.connection.close();
  }

  private receive(bytes: Buffer): void {
    this.queue.push(Buffer.from(bytes));
    this.heardAt = performance.now();
    if ((this.queuedBytes += bytes.length) >= QUEUE_BYTES) this.connection.pause();
    this.wake?.();
  }

  private fail(error: Error): void {
    clearInterval(this.timer);
    this.failure ??= error;
    this.wake?.();
  }

  /** For when the queue is used up. */
  private async more(ms: number): Promise<void> {
    if (this.queuedBytes >= QUEUE_BYTES) this.heardAt = performance.now();
    if (performance.now() - this.heardAt > SILENCE_MS) throw new SourceAway('the source has stopped answering');
    [this.queue, this.taken, this.queuedBytes] = [[], 0, 0];
    this.connection.resume();
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), ms)));
    clearTimeout(timer);
    this.wake = undefined;
  }

  private advance(position: Lsn): void {
    if (position > this.position) this.position = this.end !== undefined && position > this.end ? this.end : position;
  }

  private accept(frame: Buffer, spool: MessageSpool): void {
    if (frame[0] === KEEPALIVE) {
      if (!this.isInTransaction) this.advance(frame.readBigUInt64BE(1));
      return;
    }
    const message = frame.subarray(HEADER_BYTES);
    if (message[0] === BEGIN) {
      if (this.end !== undefined && message.readBigUInt64BE(1) >= this.end) this.advance(this.end);
      else this.isInTransaction = true;
    } else if (message[0] === COMMIT) {
      this.isInTransaction = false;
      this.advance(message.readBigUInt64BE(10));
      this.committedAt = EPOCH_MS + Number(message.readBigInt64BE(18) / 1000n);
    } else {
      spool.add(message);
    }
  }

  private sendStatus(): void {
    if (this.failure) return;
    const status = Buffer.alloc(34);
    status[0] = STATUS;
    [this.position, this.acknowledged, this.acknowledged].forEach((lsn, at) =>
      status.writeBigUInt64BE(lsn, 1 + at * 8),
    );
    status.writeBigInt64BE(BigInt(Date.now() - EPOCH_MS) * 1000n, 25);
    status[33] = 1;
    this.connection.send(status);
  }
}
