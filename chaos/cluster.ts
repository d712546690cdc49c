import { startDeployedNginx } from '../test/support/nginx.js';
import { freePort, startS3 } from '../test/support/processes.js';
import { install } from './installation.js';
import { Member } from './member.js';
import { RedisPair } from './redis-pair.js';
import { SpillEraser } from './spill-eraser.js';

export interface Cluster {
  /** That of nginx. */
  readonly url: string;
  readonly servers: readonly Member[];
  readonly workers: readonly Member[];
  readonly redis: RedisPair;
  readonly spills: SpillEraser;
}

/** So little memory makes small tables spill, exports come in many parts, and caches forget deleted spills. */
const SETTINGS = ['--memory', '16MB', '--threads', '1', '--drain-delay', '500ms'];

/** Longer than any write is retried, since its idempotency key lasts no longer. */
const RETAIN = '30s';

/** All its files are in `folder`, and its processes end with this one. */
export async function startCluster(
  folder: string,
  withBug: boolean,
  onCrash: (error: Error) => void,
): Promise<Cluster> {
  const main = install(folder, withBug);
  const s3 = await startS3(undefined, folder);
  const redis = await RedisPair.start(folder);
  const member = async (name: string, ...command: string[]) => {
    const args = [main, ...command, '--data', s3.data, '--redis', redis.url, ...SETTINGS, '--retain', RETAIN];
    return new Member(name, await freePort(), args, s3.env, onCrash);
  };
  const servers = await Promise.all([1, 2, 3].map((number) => member(`server ${number}`, 'serve', '--no-worker')));
  const workers = await Promise.all([1, 2].map((number) => member(`worker ${number}`, 'worker')));
  await Promise.all([...servers, ...workers].map((each) => each.start()));
  const ports = servers.map(({ port }) => port);
  return { url: (await startDeployedNginx(folder, ports)).url, servers, workers, redis, spills: new SpillEraser(s3) };
}
