import { beforeEach, expect, test, vi } from 'vitest';
import { DiskBlobStore } from '../../persistence/disk/disk-blob-store.js';
import { Catalog } from '../../src/storage/catalog.js';
import { encodeRecord, STORE_FORMAT } from '../../src/storage/records.js';
import { Committer } from '../../src/tables/committer.js';
import { range } from '../support/client.js';
import { removeFolder, scratchFolder } from '../support/processes.js';

let blobs;
beforeEach(() => {
  const folder = scratchFolder();
  blobs = new DiskBlobStore(folder);
  return () => removeFolder(folder);
});

const keyOf = (folder, number) => `${folder}/${String(number).padStart(12, '0')}.json`;
const namesIn = ({ tables }) => [...tables.keys()];
const names = (count) => range(0, count).map((at) => `t${at}`);
const openCommitter = async () => new Committer(blobs, await Catalog.open(blobs));
const latest = async () => (await Catalog.open(blobs)).latest();

/** Creates a table, with its name as the idempotency key. */
function create(committer, name) {
  const prepare = async (draft) => {
    draft.create({ name, columns: [], indexes: [] });
    return { name };
  };
  return committer.write(prepare, { key: name, fingerprint: '' });
}

async function commit(count) {
  const committer = await openCommitter();
  for (const name of names(count)) await create(committer, name);
}

async function edit(key, change) {
  await blobs.put(key, Buffer.from(change(Buffer.from(await blobs.get(key)).toString())));
}

test('racing openers agree on the store, and racing writers lose nothing', async () => {
  const catalogs = await Promise.all(range(0, 4).map(() => Catalog.open(blobs)));
  const committers = catalogs.map((catalog) => new Committer(blobs, catalog));
  const replies = await Promise.all(names(120).map((name, at) => create(committers[at % 4], name)));
  expect(new Set(catalogs.map(({ storeId }) => storeId)).size).toBe(1);
  for (const catalog of [...catalogs, await Catalog.open(blobs)]) {
    expect(namesIn(await catalog.latest()).sort()).toEqual(names(120).sort());
    for (const { snapshot, name } of replies) {
      expect(namesIn(await catalog.at(snapshot))).toContain(name);
      expect(namesIn(await catalog.at(snapshot - 1))).not.toContain(name);
    }
  }
});

test('opening reads only what follows the last summary, and keeps old snapshots and receipts', async () => {
  await commit(205);
  const get = vi.spyOn(blobs, 'get');
  const catalog = await Catalog.open(blobs);
  expect(get.mock.calls.filter(([key]) => key.startsWith('log/') && key <= keyOf('log', 200))).toEqual([]);
  for (const number of [0, 1, 99, 100, 101, 200, 205]) expect(namesIn(await catalog.at(number))).toEqual(names(number));
  expect(await create(new Committer(blobs, catalog), 't7')).toEqual({ snapshot: 8, name: 't7' });
  await expect(catalog.at(206)).rejects.toMatchObject({ code: 'bad_request' });
});

test('a snapshot that another instance made can be read at once', async () => {
  const catalog = await Catalog.open(blobs);
  await commit(3);
  expect(namesIn(await catalog.at(2))).toEqual(names(2));
});

test('a summary that is damaged or missing costs only time', async () => {
  await commit(101);
  await edit(keyOf('summaries', 100), (text) => text.replace('"t5"', '"t6"'));
  expect(namesIn(await latest())).toEqual(names(101));
  await blobs.delete('summaries');
  expect(namesIn(await latest())).toEqual(names(101));
});

test.each([
  ['changed', (text) => text.replace('"t1"', '"t9"'), 'data_damaged'],
  ['cut short', (text) => text.slice(0, 50), 'data_damaged'],
  ['emptied', () => '', 'data_damaged'],
  ['replaced by other JSON', () => 'null', 'data_damaged'],
  ['damaged in its version', (text) => text.replace(/\d+/, '7'), 'data_damaged'],
  [
    'from a newer release',
    (text) => String(encodeRecord(JSON.parse(text).record, STORE_FORMAT + 1)),
    'version_too_new',
  ],
])('a commit that is %s gives a typed error', async (_, change, code) => {
  await commit(3);
  await edit(keyOf('log', 2), change);
  await expect(latest()).rejects.toMatchObject({ code, message: expect.stringContaining(keyOf('log', 2)) });
});

test('a missing commit is not taken for the end of the log', async () => {
  await commit(5);
  await blobs.delete(keyOf('log', 2));
  await blobs.delete(keyOf('log', 3));
  await expect(latest()).rejects.toMatchObject({ code: 'data_damaged' });
});

test.each([
  ['is lost', () => Promise.reject(new Error('timed out'))],
  ['is a refusal by its own first attempt', () => false],
])('a commit counts once if the answer to its put %s', async (_, answer) => {
  const committer = await openCommitter();
  const put = blobs.putIfAbsent.bind(blobs);
  vi.spyOn(blobs, 'putIfAbsent').mockImplementationOnce((...args) => put(...args).then(answer));
  await committer.write(async (draft) => ({ done: draft.create({ name: 't0', columns: [], indexes: [] }) }));
  expect((await latest()).number).toBe(1);
});

test('old summaries thin out, and every snapshot stays readable', async () => {
  await commit(500);
  const kept = (await blobs.list('summaries')).map(({ key }) => key).sort();
  expect(kept).toEqual([200, 400, 500].map((number) => keyOf('summaries', number)));
  const catalog = await Catalog.open(blobs);
  for (const number of [150, 399]) expect(namesIn(await catalog.at(number))).toEqual(names(number));
});
