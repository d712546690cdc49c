import { writeFile } from 'node:fs/promises';
import { functionReference, REFERENCE_PAGE } from './function-reference.js';

await writeFile(REFERENCE_PAGE, await functionReference());
