import { obtainPrograms } from './programs.js';

export default function setup() {
  const missing = obtainPrograms().join(', ');
  if (missing === '') return undefined;
  const message = `Could not obtain ${missing}. Install them, or micromamba, and run the tests again.`;
  if (process.env.CI) throw new Error(message);
  return () => console.warn(`\nNOT RUN: the suites that need ${missing} were skipped. ${message}\n`);
}
