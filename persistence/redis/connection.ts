import { isIP } from 'node:net';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { parseRedisUrl, type RedisAddress } from './redis-url.js';

export type RedisConnection = Redis | Cluster;
export type RedisOverrides = Omit<RedisOptions, 'replyMapping'>;

/** Without a timeout, a command to a frozen Redis would wait for ever. */
const TIMEOUT_MS = 2000;

const retryDelay = (attempt: number) => Math.min(attempt * 50, 1000);

function createClient(address: RedisAddress, overrides: RedisOverrides, mayRetry: () => boolean): RedisConnection {
  const { topology, isTls, hosts, username, password, db } = address;
  const retryStrategy = (attempt: number) => (mayRetry() ? retryDelay(attempt) : null);
  const tls = isTls ? {} : undefined;
  const { enableOfflineQueue, scripts, ...options } = {
    username,
    password,
    tls,
    commandTimeout: TIMEOUT_MS,
    connectTimeout: TIMEOUT_MS,
    // While Redis is away, commands fail at once. A creation must not be sent again: the cursor may be closed by then.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    ...overrides,
  };
  // A server that has gone silent is dropped, so that later commands fail at once and its successor is looked for.
  options.socketTimeout ??= options.commandTimeout && options.commandTimeout * 2;
  const common = { lazyConnect: true, enableOfflineQueue, scripts };

  if (topology === 'cluster') {
    return new Cluster(hosts, {
      ...common,
      redisOptions: options,
      clusterRetryStrategy: retryStrategy,
      slotsRefreshInterval: 5000,
      // Certificates name hosts, so names must not be replaced by their addresses.
      dnsLookup: (name, done) => done(null, name),
    });
  }
  if (topology === 'standalone') {
    const [{ host, port }] = hosts;
    const named = options.tls && !isIP(host) && { tls: { servername: host, ...options.tls } };
    return new Redis({ ...common, host, port, db, retryStrategy, ...options, ...named });
  }
  return new Redis({
    ...common,
    db,
    retryStrategy,
    sentinels: hosts,
    name: address.master,
    sentinelUsername: address.sentinelUsername,
    sentinelPassword: address.sentinelPassword,
    sentinelTLS: options.tls,
    enableTLSForSentinelMode: isTls,
    sentinelCommandTimeout: TIMEOUT_MS,
    sentinelRetryStrategy: retryStrategy,
    failoverDetector: true,
    // The master has been made a replica.
    reconnectOnError: ({ message }) => message.includes('READONLY'),
    ...options,
  });
}

/**
 * Connects to a standalone Redis, through Sentinel, or to a Cluster, and reconnects for as long as it is open. It rejects
 * if the first attempt fails. Errors are passed on as bare messages: those of ioredis carry a command's arguments.
 */
export async function connectRedis(
  url: string,
  onError: (error: Error) => void,
  overrides: RedisOverrides = {},
): Promise<RedisConnection> {
  let hasConnected = false;
  let failure: Error | undefined;
  const redis = createClient(parseRedisUrl(url), overrides, () => hasConnected);
  const report = (error: Error) => (hasConnected ? onError(new Error(error.message)) : (failure ??= error));
  redis.on('error', report);
  if (redis instanceof Cluster) redis.on('node error', report);
  await redis.connect().catch((error: Error) => {
    redis.disconnect();
    throw new Error(`cannot connect to Redis: ${(failure ?? error).message}`);
  });
  hasConnected = true;
  return redis;
}
