// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

/** The copying of another database's tables. */
export interface Sync {
  readonly name: string;
  /** Tells the source from any other. It holds no secret. */
  readonly source: string;
  /** New for each first copy. */
  readonly run: string;
  /** New with each commit of the sync. */
  readonly version: string;
  /** Where in the source's log the rows stand. Absent unless the source is followed. */
  readonly position?: string;
  /** The rows have all that the source committed before this time, in milliseconds since 1970. */
  readonly syncedAt: number;
  /** What the source's own code must remember. */
  readonly details?: unknown;
}

/** Where a table's rows were copied from. */
export interface Origin {
  readonly sync: string;
  readonly run: string;
  /** Stands for the sync's own, unless that is following in the same run. */
  readonly syncedAt: number;
  /** Only its sync may change it. */
  readonly isFollowed?: true;
  /** The table is hidden until the first copy is whole, and then gets this name. */
  readonly stagedFor?: string;
  /** What the source's own code must remember. */
  readonly details?: unknown;
}
