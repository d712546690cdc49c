import type { Reporter, TestModule } from 'vitest/node';

/** Fails the run if any test was skipped, for whatever reason. */
export default class NoSkipsReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (skipped.length === 0) return;
    console.error(`${skipped.length} tests were skipped, which CI does not allow. The first: ${skipped[0].fullName}`);
    process.exitCode = 1;
  }
}
