import { readFileSync } from 'node:fs';
import path from 'node:path';
import { type Running, startDogear, startProcess } from '../test/support/processes.js';
import { join, JOIN_ORDER, SCAN } from './dataset.js';
import type { QueryName } from './peers/peer.js';
import type { PeerKind } from './peers/server.js';

/** Two server processes, and how to ask them for pages. */
export interface System {
  readonly name: string;
  readonly servers: readonly Running[];
  /** Whether a reader holds a connection, and so must stay with one process. */
  readonly pinned: boolean;
  readonly tokenHeader: string;
  pagePath(query: QueryName, limit: number, token?: string): string;
  closePath(token: string): string;
}

export function dogearPath(sql: string, limit: number, token?: string): string {
  return token === undefined
    ? `/v1/query?limit=${limit}&sql=${encodeURIComponent(sql)}`
    : `/v1/cursors/${token}?limit=${limit}`;
}

export async function startDogearSystem(data: string, redis: string): Promise<System> {
  const start = () => startDogear(['--data', data, '--redis', redis]);
  return dogearSystem([await start(), await start()]);
}

export function dogearSystem(servers: readonly Running[]): System {
  return {
    name: 'Dogear',
    servers,
    pinned: false,
    tokenHeader: 'dogear-next-cursor',
    pagePath: (query, limit, token) => dogearPath(query === 'scan' ? SCAN : `${join()} ${JOIN_ORDER}`, limit, token),
    closePath: (token) => `/v1/cursors/${token}`,
  };
}

export async function startPeer(name: string, kind: PeerKind, source: string): Promise<System> {
  const args = ['--import', 'tsx', path.join(import.meta.dirname, 'peers/server.ts'), kind, source];
  const start = () => startProcess(process.execPath, args, /listening on (\S+)\n/);
  return {
    name,
    servers: await Promise.all([start(), start()]),
    pinned: kind.startsWith('cursor'),
    tokenHeader: 'next-cursor',
    pagePath: (query, limit, token) =>
      `/rows?query=${encodeURIComponent(query)}&limit=${limit}${token === undefined ? '' : `&cursor=${token}`}`,
    closePath: (token) => `/rows/${token}`,
  };
}

/** Starts one more Dogear process on the same stores. */
export type StartServer = (...options: string[]) => Promise<Running>;

/** Resident memory in MB as Linux reports it: now, or at its peak. */
export function memoryOf({ child }: Running, field: 'VmRSS' | 'VmHWM'): number {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024;
}
