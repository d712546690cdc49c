import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.js';
import type { Journal } from './journal.js';
import type { Member } from './member.js';
import type { PlannedFault } from './schedule.js';
import { until } from './until.js';
import type { Workload } from './workload.js';

/** Applies faults. Each is in effect until the servers that it touched can open a cursor again. */
export class Faults {
  constructor(
    private readonly cluster: Cluster,
    private readonly journal: Journal,
    private readonly workload: Workload,
  ) {}

  async apply(fault: PlannedFault): Promise<void> {
    await sleep(fault.delayMs);
    await this.journal.during(fault.kind, () => this.inflict(fault));
    this.journal.count(`faults: ${fault.kind}`);
  }

  private async inflict({ kind, target, lengthMs, share }: PlannedFault): Promise<void> {
    const { servers, workers, spills } = this.cluster;
    const member = [...servers, ...workers][target];
    switch (kind) {
      case 'kill -9':
        return member.restart('SIGKILL');
      case 'SIGSTOP':
        await member.freeze(lengthMs);
        return servers.includes(member) ? this.recovery(member) : undefined;
      case 'failover':
        return this.failOver();
      case 'deleted cursor spills':
        return this.journal.count('spills deleted: cursors', await spills.erase('cursor', share));
      case 'deleted export spills':
        return this.journal.count('spills deleted: exports', await spills.erase('export', share));
      case 'rolling restart':
        await Promise.all([servers, workers].map((members) => this.roll(members)));
    }
  }

  private async roll(members: readonly Member[]): Promise<void> {
    for (const member of members) await member.restart('SIGTERM');
  }

  /** Whatever the clients happen to be doing, one cursor loses its last checkpoints and another its opening. */
  private async failOver(): Promise<void> {
    const [older, newer] = [this.workload.cursor('scan'), this.workload.cursor('scan')];
    await older.fetch(100);
    await this.cluster.redis.failOver(this.journal, () =>
      Promise.all([older.fetch(100), newer.fetch(100), sleep(500)]),
    );
    await Promise.all(this.cluster.servers.map((server) => this.recovery(server)));
    await Promise.all([older.fetch(100), newer.fetch(100)]);
    if (newer.state !== 'lost') throw new Error('a cursor outlived the failover that lost its opening');
  }

  private async recovery({ name, url }: Member): Promise<void> {
    await until(`${name} to recover`, async () => {
      const response = await fetch(`${url}/v1/tables/customers/rows?limit=1&ttl_s=1`);
      await response.arrayBuffer();
      return response.ok;
    });
  }
}
