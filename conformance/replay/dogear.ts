import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { removeFolder, scratchFolder } from '../../test/support/processes.js';
import type { Reply, Request } from './host.js';

function nextReply(host: ChildProcess, timeoutMs?: number): Promise<Reply> {
  return new Promise((resolve) => {
    const settle = (reply: Reply) => {
      clearTimeout(timer);
      host.off('message', settle).off('exit', ended);
      resolve(reply);
    };
    const ended = (code: number | null, signal: string | null) =>
      settle({ outcome: 'crashed', message: `the process ended with ${signal ?? code}` });
    const giveUp = () => settle({ outcome: 'timed out', message: `no answer in ${timeoutMs} ms` });
    const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
    host.on('message', settle).on('exit', ended);
  });
}

/** Dogear on a scratch data store, in a process that is replaced when it hangs or dies. */
export class Dogear {
  private readonly data = scratchFolder();
  private host?: ChildProcess;

  constructor() {
    process.once('exit', () => {
      this.host?.kill('SIGKILL');
      removeFolder(this.data);
    });
  }

  async send(request: Request, timeoutMs?: number): Promise<Reply> {
    const host = this.host?.connected ? this.host : await this.start();
    host.send(request);
    const reply = await nextReply(host, timeoutMs);
    if ('outcome' in reply && reply.outcome === 'timed out') await this.stop();
    return reply;
  }

  private async start(): Promise<ChildProcess> {
    this.host = fork(path.join(import.meta.dirname, 'host.ts'), [this.data]);
    const reply = await nextReply(this.host);
    if ('outcome' in reply) throw new Error(`Dogear did not start: ${reply.message}`);
    return this.host;
  }

  /** The next request starts another process on the same data. */
  async stop(): Promise<void> {
    const { host } = this;
    this.host = undefined;
    if (host?.kill('SIGKILL')) await once(host, 'exit');
  }
}
