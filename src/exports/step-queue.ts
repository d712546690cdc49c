export interface Lane {
  readonly exportId: string;
  readonly lane: number;
}

/** Does one step of a lane, and says whether the lane wants another. */
export type StepHandler = (lane: Lane) => Promise<boolean>;

/**
 * Hands lanes to workers, one step at a time and in turn. It holds no truth: a lane may be lost, or run twice at once,
 * and the sweeper adds again whatever is unfinished.
 */
export interface StepQueue {
  /** Each lane gets a step that begins after this call. A lane that is waiting already keeps its place. */
  add(lanes: readonly Lane[]): Promise<void>;
  /** Makes this process a worker. */
  work(handler: StepHandler, concurrency: number): Promise<void>;
  /** Lets the running steps finish. */
  close(): Promise<void>;
}

export function lanesOf(exportId: string, lanes: readonly number[]): Lane[] {
  return lanes.map((lane) => ({ exportId, lane }));
}

export function laneId({ exportId, lane }: Lane): string {
  return `${exportId}-${lane}`;
}
