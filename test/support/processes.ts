import { type ChildProcess, execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { programPath, ROOT } from './programs.js';

export interface Running {
  readonly url: string;
  readonly child: ChildProcess;
  /** All that it has printed. */
  output(): string;
  /** Sends a signal and waits for the end. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

const children = new Set<ChildProcess>();
process.once('exit', () => children.forEach((child) => child.kill('SIGKILL')));

export function scratchFolder(): string {
  return mkdtempSync(path.join(tmpdir(), 'dogear-'));
}

export function removeFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a program and waits until it prints `ready`. The first group of that pattern, if it has one, is the url. */
export async function startProcess(
  command: string,
  args: string[],
  ready: RegExp,
  options: SpawnOptions = {},
): Promise<Running> {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  children.add(child);
  const ended = once(child, 'close').finally(() => children.delete(child));
  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        const match = ready.exec((output += text));
        if (match) resolve(match.at(1) ?? '');
      });
    }
    ended.then(() => reject(new Error(`${command} ended before it was ready:\n${output}`)), reject);
  });
  const stop = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    await ended;
  };
  return { url, child, output: () => output, stop };
}

/** The built command line, so `npm run build` must have run. */
export const DOGEAR = path.join(ROOT, 'dist/api/cli/main.js');

export function startDogear(args: string[], variables: NodeJS.ProcessEnv = {}, command = 'serve'): Promise<Running> {
  const env = { ...process.env, ...variables };
  return startProcess(process.execPath, [DOGEAR, command, '--port', '0', ...args], /listening on (\S+)\n/, { env });
}

/** `folder` is where it keeps and finds what SAVE writes. */
export async function startRedis(port?: number, folder = tmpdir()): Promise<Running> {
  const chosen = String(port ?? (await freePort()));
  const args = ['--port', chosen, '--bind', '127.0.0.1', '--save', '', '--appendonly', 'no'];
  const redis = await startProcess(programPath('redis-server'), args, /Ready to accept connections/, { cwd: folder });
  return { ...redis, url: `redis://127.0.0.1:${chosen}` };
}

export interface RunningS3 extends Running {
  /** For `--data`. */
  readonly data: string;
  /** All that a client needs, so that it never looks for credentials elsewhere. */
  readonly env: Record<string, string>;
}

/** MinIO with the bucket `dogear`. Its objects outlive it only if it is given a `folder`. */
export async function startS3(port?: number, folder?: string): Promise<RunningS3> {
  const address = `127.0.0.1:${port ?? (await freePort())}`;
  const home = folder ?? scratchFolder();
  const credentials = { accessKeyId: 'dogear', secretAccessKey: 'dogear-secret' };
  const settings = {
    HOME: home,
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    MINIO_BROWSER: 'off',
    MINIO_UPDATE: 'off',
  };
  const args = ['server', '--address', address, path.join(home, 'objects')];
  const minio = await startProcess(programPath('minio'), args, /API: http/, { env: settings });
  const [url, region] = [`http://${address}`, 'us-east-1'];
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const client = new S3Client({ endpoint: url, region, credentials, forcePathStyle: true, maxAttempts: 10 });
  await client.send(new CreateBucketCommand({ Bucket: 'dogear' })).catch((error: Error) => {
    if (error.name !== 'BucketAlreadyOwnedByYou') throw error;
  });
  client.destroy();
  return {
    ...minio,
    url,
    data: 's3://dogear/data',
    env: {
      AWS_ENDPOINT_URL_S3: url,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    async stop(signal) {
      await minio.stop(signal);
      if (folder === undefined) removeFolder(home);
    },
  };
}

/** A cluster with the C collation, in UTC. Its data outlives it only if it is given a folder to keep it in. */
export async function startPostgres(settings: Record<string, string> = {}, keptFolder?: string): Promise<Running> {
  const postgres = programPath('postgres');
  const folder = keptFolder ?? scratchFolder();
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const initdb = ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'];
  if (readdirSync(folder).length === 0) {
    execFileSync(path.join(path.dirname(postgres), 'initdb'), initdb, { ...options, stdio: 'pipe' });
  }
  const port = String(await freePort());
  const all = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    timezone: 'UTC',
    fsync: 'off',
    log_min_messages: 'log',
    ...settings,
  };
  const args = ['-D', folder, ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  const running = await startProcess(postgres, args, /ready to accept connections/, options);
  return {
    ...running,
    url: `postgres://postgres@127.0.0.1:${all.port}/postgres`,
    async stop(signal = keptFolder ? 'SIGINT' : 'SIGQUIT') {
      await running.stop(signal);
      if (!keptFolder) removeFolder(folder);
    },
  };
}
