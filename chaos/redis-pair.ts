import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { freePort, type Running, startProcess } from '../test/support/processes.js';
import { programPath } from '../test/support/programs.js';
import type { Journal } from './journal.js';
import { until } from './until.js';

interface RedisNode {
  readonly port: number;
  readonly running: Running;
  readonly admin: Redis;
}

async function startNode(parent: string, port: number, lines: string[], ...args: string[]): Promise<RedisNode> {
  const cwd = mkdtempSync(path.join(parent, 'redis-'));
  writeFileSync(path.join(cwd, 'redis.conf'), [`port ${port}`, 'bind 127.0.0.1', ...lines, ''].join('\n'));
  const ready = /Ready to accept connections|\+monitor master/;
  const running = await startProcess(programPath('redis-server'), ['redis.conf', ...args], ready, { cwd });
  return { port, running, admin: new Redis(port, '127.0.0.1').on('error', () => undefined) };
}

async function startStore(folder: string, port: number, master?: RedisNode): Promise<RedisNode> {
  const role = master ? [`replicaof 127.0.0.1 ${master.port}`] : [];
  const node = await startNode(folder, port, ['save ""', 'repl-diskless-sync-delay 0', ...role]);
  if (master) await until('the replica', async () => (await node.admin.info()).includes('master_link_status:up'));
  return node;
}

/** A master, its replica and a Sentinel. */
export class RedisPair {
  private constructor(
    private readonly folder: string,
    private readonly sentinel: RedisNode,
    private master: RedisNode,
    private replica: RedisNode,
  ) {}

  static async start(folder: string): Promise<RedisPair> {
    const master = await startStore(folder, await freePort());
    const replica = await startStore(folder, await freePort(), master);
    // Sentinel fails over only when told to, so that a busy machine cannot cause a fault that the journal lacks.
    const watch = [`sentinel monitor main 127.0.0.1 ${master.port} 1`, 'sentinel down-after-milliseconds main 600000'];
    return new RedisPair(folder, await startNode(folder, await freePort(), watch, '--sentinel'), master, replica);
  }

  get url(): string {
    return `redis+sentinel://127.0.0.1:${this.sentinel.port}/main`;
  }

  /** Cuts the replica off, lets `meanwhile` and the clients write to the master, kills that, and promotes the replica. */
  async failOver<Value>(journal: Journal, meanwhile: () => Promise<Value>): Promise<Value> {
    const { master, replica, sentinel } = this;
    const [kept, lost] = [randomUUID(), randomUUID()];
    const value = await journal.during('unreplicated', async () => {
      // Once this has arrived, so has everything from before the period.
      await master.admin.set(kept, 1);
      await until('replication', async () => (await replica.admin.exists(kept)) === 1);
      await replica.admin.config('SET', 'masterauth', 'wrong');
      await replica.admin.call('CLIENT', 'KILL', 'TYPE', 'master');
      await master.admin.set(lost, 1);
      const result = await meanwhile();
      master.admin.disconnect();
      await master.running.stop();
      return result;
    });
    await until('Sentinel to begin', () => sentinel.admin.call('SENTINEL', 'FAILOVER', 'main'));
    await until('Sentinel to finish', async () => {
      const state = (await sentinel.admin.call('SENTINEL', 'MASTER', 'main')) as string[];
      return state[state.indexOf('port') + 1] === String(replica.port);
    });
    if ((await replica.admin.exists(lost)) === 1) throw new Error('the failover lost no write');
    this.master = replica;
    this.replica = await startStore(this.folder, master.port, replica);
    return value;
  }
}
