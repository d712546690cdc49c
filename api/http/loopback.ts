import type { RequestHandler } from 'express';
import { DogearError, quoted } from '../../src/types/errors.js';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\]|::1)$/i.test(host);
}

/**
 * A server without keys trusts whoever reaches it, so a web page must not reach it through the user's browser: neither
 * from another origin, nor by pointing its own name at 127.0.0.1.
 */
export function keepToLoopback(publicUrl?: URL): RequestHandler {
  return (request, _, next) => {
    const { host = '', origin } = request.headers;
    const name = host.replace(/:\d+$/, '').toLowerCase();
    if (!isLoopback(name) && name !== publicUrl?.hostname) {
      throw new DogearError('forbidden', `the Host ${quoted(host)} is not this server's`, {
        hint: 'Behind a proxy, start the server with --public-url.',
      });
    }
    const isSameOrigin = origin === publicUrl?.origin || (isLoopback(name) && origin === `http://${host}`);
    if (origin !== undefined && !isSameOrigin) {
      throw new DogearError('forbidden', `requests from the origin ${quoted(origin)} are not allowed`);
    }
    next();
  };
}

/** Who owns cursors and idempotency keys. Without keys, all callers are one. */
export const LOCAL_CALLER = 'local';
