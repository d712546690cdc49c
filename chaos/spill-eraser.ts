import { DeleteObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { STORED_MARK } from '../src/cursors/collector.js';
import { RUNS_FOLDER } from '../src/exports/records.js';
import { SPILLS_FOLDER } from '../src/operators/spills/spills.js';
import type { RunningS3 } from '../test/support/processes.js';
import { until } from './until.js';

const FOLDERS = { cursor: SPILLS_FOLDER, export: RUNS_FOLDER };

/** Deletes spills from S3 behind Dogear's back. */
export class SpillEraser {
  private readonly client: S3Client;
  private readonly data: URL;

  constructor({ url, env, data }: RunningS3) {
    const credentials = { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY };
    this.client = new S3Client({ endpoint: url, region: env.AWS_REGION, credentials, forcePathStyle: true });
    this.data = new URL(data);
  }

  /** Waits until there are any, and deletes them all or only the `share` of them. Returns how many. */
  async erase(owner: keyof typeof FOLDERS, share: number): Promise<number> {
    const [Bucket, Prefix] = [this.data.host, `${this.data.pathname.slice(1)}/${FOLDERS[owner]}/`];
    const keys = await until(`${owner} spills to delete`, async () => {
      const { Contents = [] } = await this.client.send(new ListObjectsV2Command({ Bucket, Prefix }));
      const found = Contents.map(({ Key = '' }) => Key).filter(
        (key) => key.includes('/spills/') && !key.endsWith(`/${STORED_MARK}`),
      );
      return found.length > 0 && found.filter((_, at) => at % Math.round(1 / share) === 0);
    });
    await Promise.all(keys.map((Key) => this.client.send(new DeleteObjectCommand({ Bucket, Key }))));
    return keys.length;
  }
}
