import type { IRouter, Request, Response } from 'express';
import { z } from 'zod';
import { isFeedToken } from '../../src/feeds/position.js';
import { DogearError } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { answerByEvent } from './feed-events.js';
import { feedHandler } from './feed-handler.js';
import { fieldsOf, readBody, statementSchema, text, validated } from './input.js';
import { LOCAL_CALLER } from './loopback.js';
import { pageOptions } from './page-options.js';
import { Pager } from './pager.js';
import { requirePartition } from './partition-routes.js';
import { findTable } from './table-routes.js';

const repeatedSql = z.object({ sql: text.optional() });
const partitionSchema = z.object({ partition: text.optional() });

/** The routes that open, continue and close cursors and feeds. */
export function addReadRoutes(router: IRouter, service: Service, publicUrl?: URL): void {
  const { cursors, feeds, catalog } = service;
  const follow = feedHandler(service, publicUrl);

  function begin(request: Request, response: Response) {
    const fields = fieldsOf(request);
    const options = pageOptions(request, fields);
    return { fields, options, pager: new Pager(cursors, request, response, options, publicUrl) };
  }

  function query(request: Request<{ token?: string }>, response: Response): Promise<void> {
    if (isFeedToken(request.params.token ?? '')) return follow(request, response);
    const { fields, options, pager } = begin(request, response);
    const token = request.params.token ?? options.cursor;
    if (token !== undefined)
      return pager.continue(token, fields.sql === undefined ? undefined : validated(repeatedSql, fields).sql);
    const { sql, params } = validated(statementSchema, fields);
    return pager.open(sql, params);
  }

  router
    .route('/v1/cursors/:token')
    .get(query)
    .post(readBody, query)
    .delete(async (request, response) => {
      const { token } = request.params;
      await (isFeedToken(token) ? feeds : cursors).close(token, LOCAL_CALLER);
      response.status(204).end();
    });

  router.route('/v1/query').get(query).post(readBody, query);

  router.get('/v1/cursors/:token/state', async (request, response) => {
    if (isFeedToken(request.params.token)) throw new DogearError('bad_request', 'a feed has no operators to show');
    const { checkpointBytes, ...state } = await cursors.describe(request.params.token, LOCAL_CALLER);
    response.json({ checkpoint_bytes: checkpointBytes, ...state });
  });

  router.get('/v1/tables/:name/changes', follow);
  router.use(['/v1/tables/:name/changes', '/v1/cursors/:token'], answerByEvent(service.log));

  router.get('/v1/tables/:name/rows', async (request, response) => {
    const { name } = request.params;
    const { fields, options, pager } = begin(request, response);
    const { partition } = validated(partitionSchema, fields);
    const sql = `SELECT * FROM "${(partition ?? name).replaceAll('"', '""')}"`;
    if (options.cursor !== undefined) return pager.continue(options.cursor, sql);
    const snapshot = await catalog.atOrLatest(options.snapshot);
    if (partition === undefined) findTable(snapshot, name);
    else requirePartition(snapshot, name, partition);
    return pager.open(sql, []);
  });
}
