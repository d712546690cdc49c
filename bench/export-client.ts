import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { request } from 'undici';
import { post } from './dataset.js';

interface Status {
  readonly id: string;
  readonly status: string;
  readonly rows: number;
  readonly progress: number;
}

export class Export {
  private constructor(
    private readonly server: string,
    private readonly id: string,
  ) {}

  static async start(server: string, sql: string, format: string): Promise<Export> {
    return new Export(server, ((await post(`${server}/v1/exports`, JSON.stringify({ sql, format }))) as Status).id);
  }

  private get url(): string {
    return `${this.server}/v1/exports/${this.id}`;
  }

  /** Polls until the status passes the test. */
  async until(test: (status: Status) => boolean, everyMs = 20): Promise<Status> {
    for (; ; await setTimeout(everyMs)) {
      const status = (await (await request(this.url)).body.json()) as Status;
      if (test(status)) return status;
      if (!['queued', 'running'].includes(status.status))
        throw new Error(`the export ended: ${JSON.stringify(status)}`);
    }
  }

  finish(): Promise<Status> {
    return this.until(({ status }) => status === 'succeeded');
  }

  async download(file: string): Promise<void> {
    await pipeline((await request(`${this.url}/download`)).body, createWriteStream(file));
  }

  async remove(): Promise<void> {
    await (await request(this.url, { method: 'DELETE' })).body.dump();
  }
}
