import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { functionReference, REFERENCE_PAGE } from '../../scripts/function-reference.js';

test('every public function has a summary, and docs/functions.md is what `npm run docs` writes', async () => {
  expect(readFileSync(REFERENCE_PAGE, 'utf8')).toBe(await functionReference());
});
