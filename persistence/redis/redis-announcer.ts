import { connectRedis, type RedisConnection } from './connection.js';

/**
 * Tells the processes of one service of each other's commits, by publish and subscribe. A message only saves them waiting
 * for their next look at the log, so one that is lost is not sent again.
 */
export class RedisAnnouncer {
  private constructor(
    private readonly publisher: RedisConnection,
    private readonly subscriber: RedisConnection,
    private readonly channel: string,
  ) {}

  static async connect(
    url: string,
    storeId: string,
    onCommit: (snapshot: number) => void,
    onError: (error: Error) => void,
  ): Promise<RedisAnnouncer> {
    const channel = `dogear:${storeId}:commits`;
    const publisher = await connectRedis(url, onError);
    const subscriber = await connectRedis(url, onError, { autoResubscribe: false });
    // A Redis whose user may not subscribe still serves for cursors.
    const subscribe = () => subscriber.subscribe(channel).catch(({ message }: Error) => onError(new Error(message)));
    subscriber.on('message', (_: string, text: string) => onCommit(Number(text)));
    subscriber.on('ready', () => void subscribe());
    await subscribe();
    return new RedisAnnouncer(publisher, subscriber, channel);
  }

  announce(snapshot: number): void {
    this.publisher.publish(this.channel, String(snapshot)).catch(() => undefined);
  }

  close(): void {
    this.publisher.disconnect();
    this.subscriber.disconnect();
  }
}
