import { setTimeout as sleep } from 'node:timers/promises';
import { type Running, startProcess } from '../test/support/processes.js';
import { until } from './until.js';

/** A Dogear server or worker, which comes back on its port as under a supervisor. */
export class Member {
  private running: Running | undefined;
  private isEnding = false;

  constructor(
    readonly name: string,
    readonly port: number,
    private readonly args: readonly string[],
    private readonly env: NodeJS.ProcessEnv,
    private readonly onCrash: (error: Error) => void,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get output(): string {
    return this.running?.output() ?? '';
  }

  /** A process that starts in the middle of a failover finds no Redis and exits, so this keeps trying. */
  async start(): Promise<void> {
    const args = [...this.args, '--port', String(this.port)];
    this.running = await until(`${this.name} to start`, () =>
      startProcess(process.execPath, args, /listening on (\S+)\n/, { env: this.env }),
    );
    this.isEnding = false;
    this.running.child.once('close', (code, signal) => {
      if (!this.isEnding) this.onCrash(new Error(`${this.name} ended by itself with ${code ?? signal}`));
    });
  }

  async restart(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.isEnding = true;
    await this.running?.stop(signal);
    if (signal === 'SIGTERM' && !(this.running?.child.exitCode === 0 && this.output.includes('"stopped"')))
      throw new Error(`${this.name} did not drain cleanly`);
    await this.start();
  }

  async freeze(ms: number): Promise<void> {
    this.running?.child.kill('SIGSTOP');
    await sleep(ms);
    this.running?.child.kill('SIGCONT');
  }
}
