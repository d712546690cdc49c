import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { seal, unseal } from '../../src/cursors/seal.js';
import { CURSOR_FORMAT } from '../../src/cursors/stored-forms.js';
import { decodeToken, encodeToken, newCursorId } from '../../src/cursors/token.js';
import { Deadline } from '../../src/runtime/deadline.js';
import { createClient, range, rowsOf } from '../support/client.js';
import { describeOnBothStores, filesIn, startInstance } from '../support/services.js';

const SORT = 'SELECT id FROM nums ORDER BY -id';

const resealed = (cursorId, text, change) => seal(cursorId, change(text));
const damagedInStore = (cursorId, text, change) => change(seal(cursorId, text));

describeOnBothStores('a cursor', (dogear) => {
  const open = async (options = {}) =>
    (await dogear.query(SORT, { limit: 1, ...options }).expect(200)).body.next_cursor;
  const state = () => dogear.instances[0].service.state;
  const spillsOf = (token) => filesIn(dogear.data, `spills/${decodeToken(token).cursorId}`);

  async function clientWith(options) {
    const instance = await startInstance({ ...dogear.options, ...options });
    onTestFinished(instance.stop);
    return createClient(() => [instance]);
  }

  /** The token of a new cursor whose texts are changed copies of a real one's. `sealing` gives what is stored. */
  async function altered({ definition = (text) => text, checkpoint = (text) => text, row = 1 }, sealing = resealed) {
    const { body } = await dogear.query('SELECT id FROM nums WHERE id % 2 = 1', { limit: 1 });
    const original = decodeToken(body.next_cursor).cursorId;
    const stored = await state().read(original, 1, true);
    const cursorId = newCursorId();
    const copy = (sealed, change) => sealing(cursorId, unseal(original, sealed), change);
    await state().create(cursorId, copy(stored.definition, definition), 60_000, {
      row,
      step: 1,
      text: copy(stored.checkpoint, checkpoint),
    });
    return encodeToken({ cursorId, row, step: 0 });
  }

  test('is not stored if it ends in its first page', async () => {
    const create = dogear.instances.map(({ service }) => vi.spyOn(service.state, 'create'));
    for (const sql of [SORT, 'SELECT 1', 'SELECT * FROM nums LIMIT 1', 'SELECT k FROM nums GROUP BY k']) {
      expect((await dogear.query(sql)).body).toMatchObject({ has_more: false, expires_at: null });
    }
    expect(create.flatMap((spy) => spy.mock.calls)).toEqual([]);
    expect(filesIn(dogear.data, 'spills')).toEqual([]);
  });

  test.each([SORT, `SELECT id FROM (${SORT} OFFSET 0 LIMIT 5000) sorted WHERE id >= 0`])(
    'goes back from a late offset without sorting again: %s',
    async (sql) => {
      let { body } = await dogear.query(sql, { limit: 40, offset: 960 }).expect(200);
      const puts = dogear.instances.map(({ service }) => vi.spyOn(service.writes.runtime.blobs, 'put'));
      const ids = [];
      for (;;) {
        ids.unshift(...body.data.map(({ id }) => id));
        if (body.prev_cursor === null) break;
        ({ body } = await dogear.fetch(body.prev_cursor, { limit: 40 }).expect(200));
      }
      expect(ids).toEqual(range(0, 1000).reverse());
      expect(puts.flatMap((spy) => spy.mock.calls)).toEqual([]);
      for (const spy of puts) spy.mockRestore();
    },
  );

  test.each([
    [undefined, 3600],
    [604_800, 604_800],
  ])('with ttl_s %s expires in %i seconds', async (ttl_s, seconds) => {
    const before = Date.now();
    const { body } = await dogear.query(SORT, { limit: 1, ttl_s });
    expect(Date.parse(body.expires_at) - seconds * 1000).toSatisfy((time) => time >= before && time <= Date.now());
  });

  test('is gone once it has been idle too long, and its spills are collected', async () => {
    const [brief, lasting] = [await open({ ttl_s: 1 }), await open()];
    await sleep(1100);
    expect((await dogear.fetch(brief).expect(410)).body.code).toBe('cursor_gone');
    await dogear.instances[1].service.collect();
    expect(spillsOf(brief)).toEqual([]);
    expect(spillsOf(lasting)).not.toEqual([]);
  });

  test('is gone for every instance once closed, and can be closed again', async () => {
    const token = await open();
    await dogear.fetch(token).expect(200);
    await dogear.fetch(token).expect(200);
    await dogear.delete(`/v1/cursors/${token}`).expect(204);
    expect(spillsOf(token)).toEqual([]);
    await dogear.fetch(token).expect(410);
    await dogear.fetch(token).expect(410);
    await dogear.get(`/v1/cursors/${token}/state`).expect(410);
    await dogear.delete(`/v1/cursors/${token}`).expect(204);
  });

  test('shows its operators', async () => {
    const { body } = await dogear.get(`/v1/cursors/${await open({ limit: 5 })}/state`).expect(200);
    const flatten = (node) => [node, ...node.inputs.flatMap(flatten)];
    expect(body).toMatchObject({ offset: 5, plan: { rows: 5 } });
    expect(flatten(body.plan).map(({ operator }) => operator)).toContain('Sort');
    expect(flatten(body.plan).at(-1)).toMatchObject({ operator: 'Scan', table: 'nums' });
    expect(body.checkpoint_bytes).toSatisfy((bytes) => bytes > 0 && bytes <= 4096);
  });

  test('is gone for another owner, who cannot close it either', async () => {
    const token = await open();
    const request = { owner: 'other', limit: 1, count: false, deadline: new Deadline(0), createConsumer: vi.fn() };
    await dogear.fetch(token).expect(200);
    for (const { cursors } of dogear.instances.map(({ service }) => service)) {
      await expect(cursors.fetch(token, request)).rejects.toMatchObject({ code: 'cursor_gone' });
      await expect(cursors.describe(token, 'other')).rejects.toMatchObject({ code: 'cursor_gone' });
      await expect(cursors.close(token, 'other')).rejects.toMatchObject({ code: 'cursor_gone' });
    }
    await dogear.fetch(token).expect(200);
  });

  test('refuses a token with any character changed, cut off or added', async () => {
    const token = await open();
    const change = (at) => token.slice(0, at) + (token[at] === 'A' ? 'B' : 'A') + token.slice(at + 1);
    const others = ['x', 'null', token.slice(0, -1), `${token}A`, `${token}=`, `${token}%20`, 'A'.repeat(500)];
    for (const damaged of [...range(0, token.length).map(change), ...others]) {
      expect((await dogear.fetch(damaged).expect(400)).body.code).toBe('bad_token');
    }
    await dogear.delete('/v1/cursors/x').expect(400);
  });

  test('asks for a retry when its token is from a newer release', async () => {
    const bytes = Buffer.from(await open(), 'base64url');
    bytes[0]++;
    bytes.writeUInt32BE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
    expect((await dogear.fetch(bytes.toString('base64url')).expect(503)).body.code).toBe('version_too_new');
  });

  test.each(['definition', 'checkpoint'])('asks for a retry when its %s is from a newer release', async (part) => {
    const token = await altered({ [part]: (text) => text.replace(/"format":\d+/, `"format":${CURSOR_FORMAT + 1}`) });
    expect((await dogear.fetch(token).expect(503)).body.code).toBe('version_too_new');
  });

  const DAMAGE = [
    (text) => text.slice(0, -9),
    () => 'null',
    () => '',
    (text) => text.replace('"format":1', '"format":3'),
    (text) => text.replace(/(?<="operators":\[|"snapshot":)1/, '0'),
    (text) => seal(newCursorId(), text.slice(text.indexOf('{'))),
  ];

  test.each(DAMAGE)('recomputes past a damaged checkpoint (%#)', async (checkpoint) => {
    const { body } = await dogear.fetch(await altered({ checkpoint }, damagedInStore), { limit: 2 }).expect(200);
    expect(body.data).toEqual([{ id: 3 }, { id: 5 }]);
  });

  test('ignores a checkpoint that is filed under too early a row', async () => {
    const { body } = await dogear.fetch(await altered({ row: 0 }), { limit: 2 }).expect(200);
    expect(body.data).toEqual([{ id: 1 }, { id: 3 }]);
  });

  test('gets past a damaged checkpoint in the middle of a sort', async () => {
    const token = (await dogear.query(SORT, { wait_ms: 0 }).expect(303)).body.next_cursor;
    await state().save(decodeToken(token).cursorId, { row: 0, step: 1e6, text: 'damaged' });
    const responses = await dogear.follow(dogear.fetch(token, { wait_ms: 0 }));
    expect(rowsOf(responses).map(({ id }) => id)).toEqual(range(0, 1000).reverse());
  });

  test.each(DAMAGE)('is gone if its definition is damaged (%#)', async (definition) => {
    expect((await dogear.fetch(await altered({ definition }, damagedInStore)).expect(410)).body.code).toBe(
      'cursor_gone',
    );
  });

  test('may run only so long over all its requests', async () => {
    const token = await altered({ checkpoint: (text) => text.replace(/"spentMs":[\d.]+/, '"spentMs":3600001') });
    expect((await dogear.fetch(token).expect(413)).body).toMatchObject({ code: 'limit_exceeded', sqlstate: '57014' });
    const hasty = await clientWith({ maxRunMs: 20 });
    const endless = 'SELECT count(*) FROM nums a, nums b, nums c, nums d WHERE a.id + b.id < c.id * d.id';
    expect((await hasty.query(endless).expect(413)).body.hint).toContain('--max-run-time');
  });

  test('may spill only so much, and leaves nothing when it is stopped', async () => {
    const frugal = await clientWith({ maxSpillBytes: 5000 });
    const before = filesIn(dogear.data, 'spills');
    expect((await frugal.query(SORT).expect(413)).body).toMatchObject({ code: 'limit_exceeded', sqlstate: '53400' });
    expect(before).toEqual(expect.arrayContaining(filesIn(dogear.data, 'spills')));
    await expect(frugal.rows(SORT, { wait_ms: 0 })).rejects.toThrow('53400');
  });
});
