import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { DiskBlobStore } from '../../persistence/disk/disk-blob-store.js';
import { S3BlobStore } from '../../persistence/s3/s3-blob-store.js';
import { range } from '../support/client.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { useS3 } from '../support/s3.js';

let folder;
beforeEach(() => {
  folder = scratchFolder();
  return () => removeFolder(folder);
});

describe('blobs in a directory', () => keepsTheContract(() => new DiskBlobStore(path.join(folder, 'data'))));

describe.skipIf(!hasProgram('minio'))('blobs in S3', () => {
  useS3();
  // Two keys to a page, so that every listing has several.
  keepsTheContract(() => new S3BlobStore(`s3://dogear/${path.basename(folder)}`, 2));
});

function keepsTheContract(open) {
  const put = (key, text, durability = 'durable') => open().put(key, Buffer.from(text), durability);
  const keys = async (parent) => (await open().list(parent)).map(({ key }) => key).sort();
  async function get(key, wanted = undefined) {
    const bytes = await open().get(key, wanted);
    return bytes && Buffer.from(bytes).toString();
  }

  test.each(['durable', 'scratch'])('a %s blob is read whole or by range', async (durability) => {
    await put('a/b/c', '0123456789', durability);
    await put('empty', '', durability);
    expect([await get('a/b/c'), await get('empty'), await get('a/none')]).toEqual(['0123456789', '', undefined]);
    expect(await get('a/b/c', { offset: 2, length: 3 })).toBe('234');
    expect(await get('a/b/c', { offset: 8, length: 5 })).toBe('89');
    expect(await get('a/b/c', { offset: 20, length: 5 })).toBe('');
    const nothing = { offset: 0, length: 0 };
    expect([await get('a/b/c', nothing), await get('a/none', nothing)]).toEqual(['', undefined]);
    const first = { offset: 0, length: 1 };
    expect([await get('empty', first), await get('a/none', first)]).toEqual(['', undefined]);
    expect((await open().get('a/b/c')).buffer.byteLength).toBe(10);
    expect((await open().get('a/b/c', { offset: 3, length: 4 })).byteOffset).toBe(0);
  });

  test('of all who race for a key, exactly one wins', async () => {
    const won = await Promise.all(range(0, 20).map((writer) => open().putIfAbsent('log/1', Buffer.from(`${writer}`))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await get('log/1')).toBe(String(won.indexOf(true)));
    expect(await keys('log')).toEqual(['log/1']);
  });

  test('a blob is never seen in part', async () => {
    const size = 4 * 2 ** 20;
    const written = put('big', 'x'.repeat(size));
    let seen;
    while (!seen) seen = await open().get('big');
    expect(seen.length).toBe(size);
    await written;
  });

  test('a folder is listed and deleted with all below it, and nothing beside it', async () => {
    for (const key of ['a/1', 'a/b/2', 'a/b/3', 'ab/4']) await put(key, key);
    expect(await keys('a')).toEqual(['a/1', 'a/b/2', 'a/b/3']);
    for (const key of ['a/b/2', 'a/b/2', 'none']) await open().delete(key);
    expect(await keys('a')).toEqual(['a/1', 'a/b/3']);
    await open().delete('a');
    expect([await keys('a'), await keys('ab')]).toEqual([[], ['ab/4']]);
  });
}

test('a directory that cannot be used is unavailable, not empty or taken', async () => {
  writeFileSync(path.join(folder, 'file'), '');
  const blobs = new DiskBlobStore(path.join(folder, 'file'));
  const bytes = Buffer.from('x');
  for (const operation of [
    () => blobs.get('a'),
    () => blobs.list('a'),
    () => blobs.put('a', bytes),
    () => blobs.putIfAbsent('a', bytes),
  ]) {
    await expect(operation()).rejects.toMatchObject({ code: 'store_unavailable' });
  }
});
