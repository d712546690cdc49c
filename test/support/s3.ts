import { afterAll, beforeAll, vi } from 'vitest';
import { freePort, removeFolder, scratchFolder, startS3 } from './processes.js';

/** For the enclosing suite: an S3 server, named by the environment of this process and of those that it starts. */
export function useS3() {
  const folder = scratchFolder();
  const s3 = {
    /** After a stop, it comes back with its objects. */
    async start() {
      s3.port ??= await freePort();
      s3.server = await startS3(s3.port, folder);
    },
  };
  beforeAll(async () => {
    await s3.start();
    for (const [name, value] of Object.entries(s3.server.env)) vi.stubEnv(name, value);
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    await s3.server?.stop();
    removeFolder(folder);
  });
  return s3;
}
