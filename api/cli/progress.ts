import { Presets, SingleBar } from 'cli-progress';

export type ShowProgress = (share: number, detail: string) => void;

export function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** Runs `work` under a progress bar on standard error, which shows only on a terminal. */
export async function withProgress<T>(title: string, work: (show: ShowProgress) => Promise<T>): Promise<T> {
  // With line wrapping left on, a process that is killed leaves the terminal as it was.
  const options = { format: `${title} {bar} {percentage}% {detail}`, barsize: 30, linewrap: true };
  const bar = new SingleBar(options, Presets.shades_classic);
  bar.start(1, 0, { detail: '' });
  try {
    return await work((share, detail) => bar.update(share, { detail }));
  } finally {
    bar.stop();
  }
}
