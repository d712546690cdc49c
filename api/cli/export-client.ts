import type { Failure, Part } from '../../src/exports/records.js';
import { ServerClient, type ServerOptions } from './server-client.js';

export interface RemoteFile {
  readonly bytes: number;
  readonly parts: readonly Pick<Part, 'bytes' | 'sha256'>[];
}

/** An export as the API describes it. */
export interface RemoteExport extends RemoteFile {
  readonly id: string;
  readonly status: string;
  readonly rows: number;
  readonly progress: number;
  readonly partition_by?: string;
  readonly partitions_of?: string;
  readonly error?: Failure;
}

export interface Manifest {
  readonly id: string;
  readonly files: readonly (RemoteFile & { readonly name: string })[];
}

/** Calls the export routes of a server. */
export class ExportClient extends ServerClient {
  constructor(options: ServerOptions) {
    super(options, '/v1/exports');
  }

  /** The key makes it safe to send the request again. */
  create(request: object, key: string): Promise<RemoteExport> {
    const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
    return this.describe('', { method: 'POST', headers, body: JSON.stringify(request) });
  }

  get(id: string): Promise<RemoteExport> {
    return this.describe(`/${encodeURIComponent(id)}`);
  }

  manifest(id: string): Promise<Manifest> {
    return this.describe(`/${encodeURIComponent(id)}/manifest`);
  }

  private describe<T>(path: string, init?: RequestInit): Promise<T> {
    return this.json(() => this.send(path, init));
  }
}
