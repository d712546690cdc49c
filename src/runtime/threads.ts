/** What a worker thread gives back. The whole buffer of `bytes` is copied, unless it is shared. */
export interface Answer<Value> {
  readonly value: Value;
  readonly bytes?: Uint8Array;
}

export interface WorkerThreads {
  readonly count: number;
  /** Rejects with the `DogearError` that the work raised, if it raised one. */
  send<Value>(thread: number, message: { readonly kind: string }): Promise<Answer<Value>>;
}
