import { mkdir, readdir, rename, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { ExportClient, Manifest } from './export-client.js';
import { downloadFile } from './export-download.js';

const FILES_AT_ONCE = 4;

/** Readers of Hive's layout pass over names that start with an underscore. */
const MANIFEST = '_manifest.json';

const SAFE_NAME = /^(?!\.+\/)[\w%=.-]+\/data\.[a-z.]+$/;

/** Files of an earlier export would be read along with the new ones, and they are not ours to delete. */
export async function requireEmptyDirectory(output: string): Promise<void> {
  const found = await stat(output).catch(() => undefined);
  if (found && (!found.isDirectory() || (await readdir(output)).length > 0))
    throw new Error(`${output} exists and is not an empty directory`);
}

/** Downloads into `OUTPUT.ID.partial`, going on from what that holds, and renames it once every file is verified. */
export async function downloadDirectory(
  client: ExportClient,
  manifest: Manifest,
  output: string,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const { id, files } = manifest;
  const stranger = files.find(({ name }) => !SAFE_NAME.test(name));
  if (stranger) throw new Error(`the manifest has the file name ${JSON.stringify(stranger.name)}, which is not safe`);
  const partial = `${output}.${encodeURIComponent(id)}.partial`;
  if (!(await mkdir(partial, { recursive: true }))) console.error(`Resuming the download in ${partial}`);
  const waiting = [...files.keys()].reverse();
  let bytes = 0;
  const work = async () => {
    for (let number; (number = waiting.pop()) !== undefined;) {
      const target = path.join(partial, files[number].name);
      let counted = 0;
      await mkdir(path.dirname(target), { recursive: true });
      await downloadFile(client, `/${id}/files/${number}`, files[number], target, (length) => {
        onProgress((bytes += length - counted));
        counted = length;
      });
    }
  };
  // The first failure stops the others at the end of their files.
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work)).finally(() => waiting.splice(0));
  await writeFile(path.join(partial, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  await rename(partial, output);
}
