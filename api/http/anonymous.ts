import type { IRouter } from 'express';
import { DogearError, quoted } from '../../src/types/errors.js';

export const ROLES = ['read', 'write', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Gives a role to whoever reaches the server, under any name. Web pages of other origins stay out. */
export function admitAnonymous(router: IRouter, role: Role, publicUrl?: URL): void {
  router.use(({ headers: { host, origin } }, _, next) => {
    if (origin !== undefined && ![publicUrl?.origin, `http://${host}`, `https://${host}`].includes(origin))
      throw new DogearError('forbidden', `requests from the origin ${quoted(origin)} are not allowed`);
    next();
  });
  if (role !== 'read') return;
  router.use(['/v1/statements', '/v1/tables'], ({ method }, _, next) => {
    if (method !== 'GET' && method !== 'HEAD') throw new DogearError('forbidden', 'the role read may not write tables');
    next();
  });
}
