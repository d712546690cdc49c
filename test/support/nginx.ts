import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { freePort, removeFolder, scratchFolder, startProcess } from './processes.js';
import { programPath, ROOT } from './programs.js';

/** Runs nginx in a folder, with `http` as the rest of its http block. */
function runNginx(folder: string, http: string) {
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}';
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(path.join(folder, 'nginx.conf'), `${main} http { access_log off; ${temporary.join(' ')}\n${http} }`);
  // It is listening by the time that it prints its version.
  return startProcess(programPath('nginx'), ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], /nginx\/\d/);
}

/** Runs `deploy/nginx.conf` with only its addresses changed. */
export async function startDeployedNginx(folder: string, ports: readonly (number | string)[]) {
  const address = `127.0.0.1:${await freePort()}`;
  const site = readFileSync(path.join(ROOT, 'deploy/nginx.conf'), 'utf8')
    .replace(/(?: *server dogear-\d:4680(.*)\n)+/g, (_, settings: string) =>
      ports.map((port) => `server 127.0.0.1:${port}${settings}\n`).join(''),
    )
    .replace('listen 8080', `listen ${address}`);
  if (!site.includes(address) || site.includes(':4680'))
    throw new Error('the addresses in deploy/nginx.conf have changed');
  return { ...(await runNginx(folder, site)), url: `http://${address}` };
}

/**
 * nginx with TLS at `https://127.0.0.1:port`, passing what is under `/dogear/` to each of the servers in turn. Its
 * settings are the defaults, but for `directives`. `ca` is its certificate.
 */
export async function startNginx(port: number, servers: readonly { url: string }[], directives = '') {
  const folder = scratchFolder();
  const certify = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem';
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(programPath('openssl'), [...certify.split(' '), ...subject], { cwd: folder, stdio: 'pipe' });
  const upstream = servers.map(({ url }) => `server ${new URL(url).host};`);
  const nginx = await runNginx(
    folder,
    `upstream localhost { ${upstream.join(' ')} }
     server {
       listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
       location /dogear/ { proxy_pass http://localhost/; ${directives} }
     }`,
  );
  return {
    url: `https://127.0.0.1:${port}/dogear`,
    ca: readFileSync(path.join(folder, 'cert.pem')),
    async stop() {
      await nginx.stop();
      removeFolder(folder);
    },
  };
}
