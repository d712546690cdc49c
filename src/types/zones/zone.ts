/** A time zone. Times are in seconds since 1970, and offsets in seconds east of UTC. */
export interface Zone {
  /** Whether the offset has always been the same. */
  readonly isFixed: boolean;
  offsetAt(instant: number): number;
  /**
   * The offset of a time on the zone's clocks. As in PostgreSQL, a time that was skipped takes the offset from before the
   * change, and one that was repeated the offset from after it.
   */
  offsetOfLocal(local: number): number;
}

export class FixedZone implements Zone {
  readonly isFixed = true;

  constructor(private readonly offset: number) {}

  offsetAt(): number {
    return this.offset;
  }

  offsetOfLocal(): number {
    return this.offset;
  }
}

export const UTC: Zone = new FixedZone(0);
