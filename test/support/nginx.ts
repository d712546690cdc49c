import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder, startProcess } from './processes.js';
import { programPath } from './programs.js';

/**
 * nginx with TLS at `https://127.0.0.1:port`, passing what is under `/dogear/` to each of the servers in turn. Its
 * settings are the defaults, but for `directives`. `ca` is its certificate.
 */
export async function startNginx(port, servers, directives = '') {
  const folder = scratchFolder();
  const certify = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem';
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(programPath('openssl'), [...certify.split(' '), ...subject], { cwd: folder, stdio: 'pipe' });
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const upstream = servers.map(({ url }) => `server ${new URL(url).host};`);
  const configuration = `
    daemon off; master_process off; pid nginx.pid; error_log stderr notice;
    events {}
    http {
      access_log off; ${temporary.join(' ')}
      upstream localhost { ${upstream.join(' ')} }
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location /dogear/ { proxy_pass http://localhost/; ${directives} }
      }
    }`;
  writeFileSync(path.join(folder, 'nginx.conf'), configuration);
  // It is listening by the time that it prints its version.
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  const nginx = await startProcess(programPath('nginx'), args, /nginx\/\d/);
  return {
    url: `https://127.0.0.1:${port}/dogear`,
    ca: readFileSync(path.join(folder, 'cert.pem')),
    async stop() {
      await nginx.stop();
      removeFolder(folder);
    },
  };
}
