import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeOnBothStores } from '../support/services.js';
import { download, exported, runFiles, sha256 } from './exporting.js';

describeOnBothStores('a download', (dogear) => {
  let id, file, parts, etag;
  const ranged = (range) => download(dogear, id).set('Range', range);
  beforeAll(async () => {
    ({ id, file, parts } = await exported(dogear, 'SELECT * FROM nums', { format: 'csv' }));
    ({ etag } = (await download(dogear, id)).headers);
  });

  test('gives any range, across the edges of parts', async () => {
    const edge = parts[0].bytes + parts[1].bytes;
    const points = [0, edge - 1, edge, file.length - 1];
    for (const [first, last] of points.flatMap((first, at) => points.slice(at).map((last) => [first, last]))) {
      const { body, headers } = await ranged(`bytes=${first}-${last}`).expect(206);
      expect(body).toEqual(file.subarray(first, last + 1));
      expect(headers).toMatchObject({ etag, 'content-range': `bytes ${first}-${last}/${file.length}` });
    }
    expect((await ranged('bytes=-10').expect(206)).body).toEqual(file.subarray(-10));
    expect((await ranged('bytes=10-').expect(206)).body).toEqual(file.subarray(10));
    expect((await ranged('bytes=10-99999999').expect(206)).body).toEqual(file.subarray(10));
    expect((await ranged('bytes=-99999999').expect(206)).body).toEqual(file);
  });

  test.each(['bytes=0-1,9-10', 'rows=99999999-', 'nonsense'])('is whole for the range %s', async (range) => {
    expect((await ranged(range).expect(200)).body).toEqual(file);
  });

  test('is whole unless If-Range matches', async () => {
    await ranged('bytes=10-').set('If-Range', etag).expect(206);
    for (const other of ['"other"', `W/${etag}`, new Date().toUTCString()]) {
      expect((await ranged('bytes=10-').set('If-Range', other).expect(200)).body).toEqual(file);
    }
  });

  test('refuses a range past the end', async () => {
    const { body, headers } = await ranged(`bytes=${file.length}-`).expect(416);
    expect([body.code, headers['content-range']]).toEqual(['bad_range', `bytes */${file.length}`]);
  });

  test('answers HEAD', async () => {
    const { headers } = await fetch(`${dogear.instances[0].url}/v1/exports/${id}/download`, { method: 'HEAD' });
    expect(Object.fromEntries(headers)).toMatchObject({
      etag,
      'content-length': String(file.length),
      'content-disposition': `attachment; filename="${id}.csv"`,
    });
  });

  test('never sends a damaged part', async () => {
    const blobs = runFiles(dogear, 'data').filter((name) => sha256(readFileSync(name)) === parts[2].sha256);
    const good = readFileSync(blobs[0]);
    onTestFinished(() => blobs.forEach((blob) => writeFileSync(blob, good)));
    for (const blob of blobs) writeFileSync(blob, Buffer.from(good).fill('7', 0, 1));
    const whole = fetch(`${dogear.instances[0].url}/v1/exports/${id}/download`);
    await expect(whole.then((response) => response.text())).rejects.toThrow(TypeError);
    const start = parts[0].bytes + parts[1].bytes;
    expect((await ranged(`bytes=${start}-`).expect(500)).body.code).toBe('data_damaged');
    await ranged(`bytes=0-${start - 1}`).expect(206);
  });
});
