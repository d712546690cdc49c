import { deepStrictEqual, ok } from 'node:assert';

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Measures each subject in turn, round after round, so that a noisy moment does not fall on one of them. */
export async function inRounds<T>(
  rounds: number,
  subjects: readonly T[],
  measure: (subject: T) => Promise<number>,
): Promise<number[]> {
  const samples = subjects.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, subject] of subjects.entries()) samples[at].push(await measure(subject));
  }
  return samples.map(median);
}

/** Prints each system's figure, and how many times better the first, Dogear, is. */
export function printComparison(
  title: string,
  names: readonly string[],
  values: readonly number[],
  better: 'higher' | 'lower',
): void {
  console.log(`\n${title}`);
  names.forEach((name, at) => {
    const ratio = better === 'higher' ? values[0] / values[at] : values[at] / values[0];
    console.log(
      `  ${name.padEnd(42)}${figure(values[at]).padStart(9)}${at > 0 ? `${figure(ratio).padStart(9)}×` : ''}`,
    );
  });
}

export function checkSameRows(name: string, rows: readonly string[][], expected: readonly string[][]): void {
  ok(expected.length > 0);
  deepStrictEqual(rows, expected, `${name} returned other rows than Dogear`);
}

/** Milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
