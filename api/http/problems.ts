import { STATUS_CODES } from 'node:http';
import { finished } from 'node:stream';
import type { ErrorRequestHandler } from 'express';
import type { Logger } from 'pino';
import { DogearError, type ErrorCode, INTERNAL_ERROR } from '../../src/types/errors.js';
import { LIMITS } from '../../src/types/limits.js';
import { onceASecond } from '../once-a-second.js';

const STATUSES: Record<ErrorCode, number> = {
  bad_request: 400,
  bad_token: 400,
  bad_file: 400,
  sql_error: 400,
  forbidden: 403,
  not_found: 404,
  not_ready: 409,
  cursor_gone: 410,
  bad_range: 416,
  limit_exceeded: 413,
  too_busy: 429,
  data_damaged: 500,
  store_unavailable: 503,
  version_too_new: 503,
  spill_lost: 503,
};

/** Express and its body parser mark what is the client's fault with a 4xx `status`. */
function asDogearError(error: unknown): DogearError | undefined {
  if (error instanceof DogearError) return error;
  const { status, message } = error as { status?: number; message: string };
  if (status === 413)
    return new DogearError('limit_exceeded', `the request body is larger than ${LIMITS.requestBytes} bytes`);
  return status !== undefined && status >= 400 && status < 500 ? new DogearError('bad_request', message) : undefined;
}

/** The RFC 9457 document. */
export function problemOf(error: unknown) {
  const known = asDogearError(error);
  const status = known ? STATUSES[known.code] : 500;
  return {
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code: known?.code ?? INTERNAL_ERROR.code,
    detail: known?.message ?? INTERNAL_ERROR.detail,
    ...known?.details,
  };
}

/** Answers with a problem document, or breaks the connection if the reply has begun. */
export function answerProblems(log: Logger): ErrorRequestHandler {
  const report = (err: unknown) => log.error({ err }, 'request failed');
  const reportOutage = onceASecond(report);
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express knows an error handler by its four parameters
  return (error: unknown, request, response, _next) => {
    const problem = problemOf(error);
    const { status } = problem;
    const clientLeft = request.socket.destroyed;
    if (status >= 500 && !clientLeft) (status === 503 ? reportOutage : report)(error);
    if (clientLeft) return void response.destroy();
    // In HTTP/1.0, which proxies often speak, an ordinary close would pass for the end of the body.
    if (response.headersSent) return void request.socket.resetAndDestroy();
    if (status === 429 || status === 503) response.set('Retry-After', '1');
    response.status(status).type('application/problem+json; charset=utf-8');
    // Many clients read the answer only after they have sent the whole upload. Unlike `resume`, this listener takes
    // effect even if the load has yet to let go of the stream.
    request.on('data', () => undefined);
    if (request.complete || response.shouldKeepAlive) return void response.json(problem);
    // The end of this reply closes the connection, which would break off their sending.
    const body = JSON.stringify(problem);
    response.set('Content-Length', String(Buffer.byteLength(body))).write(body);
    finished(request, () => response.end());
  };
}
