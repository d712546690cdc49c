import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../test/support/programs.js';

/**
 * FETCH trusts a checkpoint to be at the token's row wherever skipping is not free. That holds until checkpoints are
 * lost, so an undisturbed run sees nothing wrong.
 */
const BUG = {
  file: 'dist/src/cursors/reader.js',
  right: 'root.take(this.row - root.rows);',
  wrong: 'if (root.operator.seeks) root.take(this.row - root.rows);',
};

/** Copies the build into `folder`, where no later build can change it. Returns the path of the command line. */
export function install(folder: string, withBug: boolean): string {
  for (const name of ['dist', 'package.json', 'openapi.yaml', 'persistence/redis'])
    cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(folder, 'node_modules'));
  if (withBug) {
    const file = path.join(folder, BUG.file);
    const source = readFileSync(file, 'utf8');
    if (!source.includes(BUG.right)) throw new Error(`cannot plant the bug: ${BUG.file} has changed`);
    writeFileSync(file, source.replace(BUG.right, BUG.wrong));
  }
  return path.join(folder, 'dist/api/cli/main.js');
}
