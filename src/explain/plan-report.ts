import type { Actuals } from './actuals.js';
import type { Explanation } from './explanation.js';
import type { Outline } from './outline.js';

/** What EXPLAIN ANALYZE found. */
export interface Run {
  readonly actuals: Actuals;
  readonly ms: number;
  readonly requests: number;
}

type Options = Explanation['options'];

interface Shown {
  readonly outline: Outline;
  readonly actuals?: Actuals;
}

/** Deeper operators are indented no further, or the text of a huge join would grow with the square of its size. */
const INDENTED_LEVELS = 60;

function shownInputs({ outline, actuals }: Shown): Shown[] {
  return outline.inputs.flatMap((input, at) => {
    const shown = { outline: input, actuals: actuals?.inputs[at] };
    return input.mayStream && !shown.actuals?.spilledBytes ? shownInputs(shown) : [shown];
  });
}

function total(actuals: Actuals, of: (actuals: Actuals) => number): number {
  return actuals.inputs.reduce((sum, input) => sum + total(input, of), of(actuals));
}

function milliseconds(ms: number): number {
  return Number(ms.toFixed(3));
}

function actualText({ rows, ms, ownMs, spilledBytes, stateBytes }: Actuals, { timing }: Options): string {
  const times = timing ? ` time=${ms.toFixed(3)}ms own=${ownMs.toFixed(3)}ms` : '';
  return `(actual rows=${rows}${times}${spilledBytes > 0 ? ` spilled=${spilledBytes}B` : ''} state=${stateBytes}B)`;
}

function operatorLines(shown: Shown, options: Options, depth: number): string[] {
  const { outline, actuals } = shown;
  const notes = [
    outline.isBreaker && '[breaker]',
    options.costs && outline.estimate !== undefined && `(rows=${outline.estimate})`,
    actuals && actualText(actuals, options),
  ];
  const indent = ' '.repeat(Math.min(depth, INDENTED_LEVELS) * 6);
  const heading = [
    depth > 0 ? `${indent.slice(4)}->  ${outline.title}` : outline.title,
    notes.filter(Boolean).join(' '),
  ];
  const details = Object.entries(outline.properties).map(([key, value]) => `${key}: ${[value].flat().join(', ')}`);
  if (actuals?.segments) {
    const { read, skipped, total } = actuals.segments;
    details.push(`Segments: read=${read} skipped=${skipped} total=${total}`);
  }
  return [
    heading.join('  ').trimEnd(),
    ...details.map((detail) => `${indent}  ${detail}`),
    ...shownInputs(shown).flatMap((input) => operatorLines(input, options, depth + 1)),
  ];
}

function operatorJson(shown: Shown, options: Options): object {
  const { outline, actuals } = shown;
  const inputs = shownInputs(shown);
  return {
    'Node Type': outline.kind,
    Title: outline.title,
    ...outline.fields,
    'Pipeline Breaker': outline.isBreaker ?? false,
    ...(options.costs && { 'Plan Rows': outline.estimate }),
    ...outline.properties,
    ...(actuals && {
      'Actual Rows': actuals.rows,
      ...(options.timing && {
        'Actual Total Time': milliseconds(actuals.ms),
        'Actual Own Time': milliseconds(actuals.ownMs),
      }),
      'Spilled Bytes': actuals.spilledBytes,
      'State Bytes': actuals.stateBytes,
      'Segments Read': actuals.segments?.read,
      'Segments Skipped': actuals.segments?.skipped,
      Segments: actuals.segments?.total,
    }),
    ...(inputs.length > 0 && { Plans: inputs.map((input) => operatorJson(input, options)) }),
  };
}

function summaryOf({ options, planningMs }: Explanation, run?: Run): Record<string, number> {
  if (!options.summary) return {};
  return {
    'Planning Time': milliseconds(planningMs),
    ...(run && {
      'Execution Time': milliseconds(run.ms),
      Requests: run.requests,
      'Spilled Bytes': total(run.actuals, ({ spilledBytes }) => spilledBytes),
      'State Bytes': total(run.actuals, ({ stateBytes }) => stateBytes),
    }),
  };
}

/** The rows of EXPLAIN, or with `run` of EXPLAIN ANALYZE. */
export function planReport(explanation: Explanation, run?: Run): string[] {
  const { options, outline } = explanation;
  const shown = { outline, actuals: run?.actuals };
  const summary = summaryOf(explanation, run);
  if (options.format === 'json') return [JSON.stringify([{ Plan: operatorJson(shown, options), ...summary }])];
  const totals = Object.entries(summary).map(([key, value]) =>
    key.endsWith('Time') ? `${key}: ${value.toFixed(3)} ms` : `${key}: ${value}`,
  );
  return [...operatorLines(shown, options, 0), ...totals];
}
