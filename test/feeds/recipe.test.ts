import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { hasProgram, ROOT } from '../support/programs.js';
import { useInstances } from '../support/services.js';

const dogear = useInstances('LMDB');

test.skipIf(!hasProgram('curl'))('the recipe in docs/views.md prints what the page shows', async () => {
  const page = readFileSync(path.join(ROOT, 'docs/views.md'), 'utf8');
  const recipe = page.split('\n## ').find((section) => section.startsWith('Recipe'));
  const blocks = (kind) => [...recipe.matchAll(new RegExp(`\`\`\`${kind}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
  const env = { PATH: process.env.PATH, LC_ALL: 'C', DOGEAR: dogear.instances[0].url };
  const { stdout } = await promisify(execFile)('sh', ['-ec', blocks('sh').join('')], { env });
  expect(blocks('text')).toHaveLength(3);
  expect(stdout).toBe(blocks('text').join(''));
});
