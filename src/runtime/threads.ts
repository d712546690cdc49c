/** What a worker thread gives back. The buffer of `bytes` is moved or shared, not copied. */
export interface Answer<Value> {
  readonly value: Value;
  readonly bytes?: Uint8Array;
}

export interface WorkerThreads {
  readonly count: number;
  /** Rejects with the `DogearError` that the work raised, if it raised one. */
  send<Value>(thread: number, message: { readonly kind: string }): Promise<Answer<Value>>;
}
