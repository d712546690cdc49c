import type { Request } from 'express';

/** nginx speaks HTTP/1.0 to its upstream unless told otherwise, and adds no header of its own. */
function cameThroughProxy({ headers, httpVersion }: Request): boolean {
  const marks = [
    headers.forwarded,
    headers.via,
    headers['x-forwarded-for'],
    headers['x-forwarded-proto'],
    headers['x-forwarded-host'],
  ];
  return httpVersion === '1.0' || marks.some((mark) => mark !== undefined);
}

/**
 * The address of a cursor's page. It is absolute where the server knows its own address. Behind a proxy that it was not
 * told about it is relative to the request, which is right whatever the scheme, host and path prefix.
 */
export function cursorUrl(request: Request, token: string, query: string, publicUrl?: URL): string {
  const path = `v1/cursors/${token}${query}`;
  if (publicUrl) return publicUrl.href.replace(/\/?$/, '/') + path;
  if (!cameThroughProxy(request)) return `http://${request.headers.host}${request.baseUrl}/${path}`;
  return '../'.repeat(request.path.split('/').length - 2) + path;
}
