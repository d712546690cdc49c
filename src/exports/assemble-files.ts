import { randomUUID } from 'node:crypto';
import type { WrittenPart } from '../formats/file-format.js';
import { Turn } from '../operators/step.js';
import type { BlobStore } from '../storage/blob-store.js';
import { layoutOf } from '../storage/partitions/layout.js';
import { requireTable, type Snapshot } from '../storage/snapshot.js';
import { compressed, sha256 } from './encode-part.js';
import { extensionOf, FILE_FORMATS } from './file-formats.js';
import { fileNames } from './file-names.js';
import { type ExportDefinition, type ExportFile, type Part, runKey, type StepPart } from './records.js';
import { checkFileCount } from './step-writer.js';

const BLOB_BYTES = 4 * 2 ** 20;

/** Gathers headers and footers, which are parts with no rows, into a few blobs. */
class Wrappers {
  readonly blobNames: string[] = [];
  private waiting: Uint8Array[] = [];
  private length = 0;

  constructor(
    private readonly blobs: BlobStore,
    private readonly definition: ExportDefinition,
  ) {}

  add(plain: Uint8Array): Part {
    const bytes = compressed(plain, this.definition.compression);
    if (this.waiting.push(bytes) === 1) this.blobNames.push(randomUUID());
    const offset = this.length;
    this.length += bytes.length;
    return {
      blob: this.blobNames[this.blobNames.length - 1],
      offset,
      rows: 0,
      bytes: bytes.length,
      sha256: sha256(bytes),
    };
  }

  async upload(leastBytes = 1): Promise<void> {
    if (this.length < leastBytes) return;
    await this.blobs.put(runKey(this.definition, 'data', this.blobNames.at(-1)), Buffer.concat(this.waiting));
    [this.waiting, this.length] = [[], 0];
  }
}

function byFile({ split }: ExportDefinition, parts: readonly StepPart[]): Map<StepPart['value'], StepPart[]> {
  const files = new Map<StepPart['value'], StepPart[]>(split ? [] : [[undefined, []]]);
  for (const part of parts) {
    const others = files.get(part.value);
    if (others) others.push(part);
    else files.set(part.value, [part]);
  }
  checkFileCount(files.size);
  return files;
}

/** `keys` are what the plan's last column had: values, or places of leaves. */
function labelsOf(definition: ExportDefinition, snapshot: Snapshot, keys: readonly (string | null)[]) {
  const { split, columns } = definition;
  if (!split) return [{ name: `${definition.id}.${extensionOf(definition)}` }];
  if ('column' in split)
    return fileNames(split.column, keys, extensionOf(definition)).map((name, at) => ({ name, value: keys[at] }));
  const { partitioning } = requireTable(snapshot, split.table);
  const leaves = partitioning ? layoutOf(partitioning).leaves : [];
  const partitions = keys.map((place) => (place === null ? null : leaves[Number(place)].partition.name));
  // A reader would put the folder's value in the place of a column of the same name.
  let key = 'partition';
  while (columns.some(({ name }) => name.toLowerCase() === key)) key += '_';
  return fileNames(key, partitions, extensionOf(definition)).map((name, at) => ({ name, partition: partitions[at] }));
}

/** Puts a header and a footer around the parts of each file. `uploaded` names the blobs that hold those. */
export async function assembleFiles(
  blobs: BlobStore,
  definition: ExportDefinition,
  snapshot: Snapshot,
  parts: readonly StepPart[],
): Promise<{ files: ExportFile[]; uploaded: readonly string[] }> {
  const { columns, compression } = definition;
  const format = FILE_FORMATS[definition.format];
  const bodies = byFile(definition, parts);
  const labels = labelsOf(
    definition,
    snapshot,
    [...bodies.keys()].map((key) => key ?? null),
  );
  const wrappers = new Wrappers(blobs, definition);
  const header = format.header(columns);
  // A gzip file needs at least one member, even if that is empty.
  const first = header.length > 0 || (compression === 'gzip' && parts.length === 0) ? [wrappers.add(header)] : [];
  const files: ExportFile[] = [];
  const turn = new Turn();
  for (const body of bodies.values()) {
    let end = header.length;
    const written = body.map(({ length, rows, note }): WrittenPart => ({
      offset: (end += length) - length,
      length,
      rows,
      note,
    }));
    const footer = format.footer(columns, written);
    const middle = body.map(({ blob, offset, rows, bytes, sha256 }) => ({ blob, offset, rows, bytes, sha256 }));
    files.push({
      ...labels[files.length],
      parts: [...first, ...middle, ...(footer.length > 0 ? [wrappers.add(footer)] : [])],
    });
    await wrappers.upload(BLOB_BYTES);
    if (turn.isOver) await turn.pass();
  }
  await wrappers.upload();
  return { files, uploaded: wrappers.blobNames };
}
