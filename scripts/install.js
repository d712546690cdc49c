// Installs the dependencies unless they match the lock file already, so that `npm start` and `npm test` need no set-up.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const STAMP = 'node_modules/.installed-lock';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== wanted) {
  execSync('npm ci --include=dev', { stdio: 'inherit' });
  writeFileSync(STAMP, wanted);
}
