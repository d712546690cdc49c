import type { Response } from 'express';

/** Waits until the bytes have gone out, and says whether they did. If the client has left, they may still be in use. */
export function writeOut(response: Response, bytes: Uint8Array): Promise<boolean> {
  return new Promise((resolve) => {
    const onClose = () => resolve(false);
    response.once('close', onClose).write(bytes, (error) => {
      response.off('close', onClose);
      resolve(!error);
    });
  });
}
