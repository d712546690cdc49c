import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { freePort, startProcess } from '../test/support/processes.js';
import { programPath, ROOT } from '../test/support/programs.js';

/** Runs `deploy/nginx.conf` with only its addresses changed. Returns the URL. */
export async function startNginx(folder: string, ports: readonly number[]): Promise<string> {
  const address = `127.0.0.1:${await freePort()}`;
  const site = readFileSync(path.join(ROOT, 'deploy/nginx.conf'), 'utf8')
    .replace(/(?: *server dogear-\d:4680(.*)\n)+/g, (_, settings: string) =>
      ports.map((port) => `server 127.0.0.1:${port}${settings}\n`).join(''),
    )
    .replace('listen 8080', `listen ${address}`);
  if (!site.includes(address) || site.includes(':4680'))
    throw new Error('the addresses in deploy/nginx.conf have changed');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    path.join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
     http { access_log off; ${temporary.join(' ')}\n${site} }`,
  );
  // It is listening by the time that it prints its version.
  await startProcess(programPath('nginx'), ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], /nginx\/\d/);
  return `http://${address}`;
}
