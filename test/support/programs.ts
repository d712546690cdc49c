import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** The programs that tests and benchmarks start, with the packages that provide them. */
const PACKAGES = {
  'redis-server': { conda: 'redis-server', apt: 'redis-server' },
  postgres: { conda: 'postgresql', apt: 'postgresql' },
  nginx: { conda: 'nginx', apt: 'nginx-light' },
  minio: { conda: 'minio-server', apt: undefined },
  openssl: { conda: 'openssl', apt: 'openssl' },
  curl: { conda: 'curl', apt: 'curl' },
};

export type Program = keyof typeof PACKAGES;

export const ROOT = path.resolve(import.meta.dirname, '../..');

const CONDA_PREFIX = path.join(ROOT, '.servers');
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

function locate(name: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
  const folders = [
    ...(process.env.PATH ?? '').split(path.delimiter),
    path.join(CONDA_PREFIX, 'bin'),
    path.join(CONDA_PREFIX, 'sbin'),
    '/usr/sbin',
    ...versions.map((version) => path.join(DEBIAN_POSTGRES, version, 'bin')),
  ];
  const found = folders.map((folder) => path.join(folder, name)).find((file) => existsSync(file));
  // Redis takes its role from the name that it is started under, so only PostgreSQL's link is followed, to its initdb.
  return found && name === 'postgres' ? realpathSync(found) : found;
}

export function hasProgram(program: Program): boolean {
  return locate(program) !== undefined;
}

export function programPath(program: Program): string {
  const found = locate(program);
  if (!found) throw new Error(`${program} is not installed`);
  return found;
}

/** One of the programs that come with the server. */
export function postgresTool(name: 'pgbench' | 'pg_dump' | 'psql'): string {
  return path.join(path.dirname(programPath('postgres')), name);
}

/** Installs what is missing, without sudo: with apt when already root, or else from conda-forge. Returns what it could not. */
export function obtainPrograms(programs = Object.keys(PACKAGES) as Program[]): Program[] {
  const missing = () => programs.filter((program) => !hasProgram(program));
  const packages = (source: 'conda' | 'apt') => missing().flatMap((program) => PACKAGES[program][source] ?? []);
  const run = (command: string, ...args: string[]) =>
    spawnSync(command, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });

  if (packages('apt').length > 0 && process.getuid?.() === 0 && locate('apt-get')) {
    console.log(`Installing ${packages('apt').join(', ')} with apt`);
    run('apt-get', 'update', '-qq');
    run('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...packages('apt'));
  }
  const conda = ['micromamba', 'mamba', 'conda'].find(locate);
  if (missing().length > 0 && conda) {
    console.log(`Installing ${missing().join(', ')} from conda-forge into .servers`);
    const verb = existsSync(CONDA_PREFIX) ? 'install' : 'create';
    run(conda, verb, '-q', '-y', '-p', CONDA_PREFIX, '--override-channels', '-c', 'conda-forge', ...packages('conda'));
  }
  return missing();
}
