import type { StepBudget } from '../step-budget.js';
import { contains, WORD } from './characters.js';
import type { Boundary, Pattern, Preference, Repeat } from './syntax.js';
import { combined, type Traits, traitsOf } from './traits.js';

export type Span = readonly [start: number, end: number];

/** What one position costs here, in the steps of a byte loop. */
const STEP_COST = 200;

function holds(boundary: Boundary, text: string, at: number): boolean {
  if (boundary === 'start' || boundary === 'line start')
    return at === 0 || (boundary !== 'start' && text[at - 1] === '\n');
  if (boundary === 'end' || boundary === 'line end')
    return at === text.length || (boundary !== 'end' && text[at] === '\n');
  const [before, after] = [at - 1, at].map((index) => contains(WORD, text.charCodeAt(index) || 0));
  if (before === after) return boundary === 'no edge';
  return boundary === 'word edge' || boundary === (after ? 'word start' : 'word end');
}

function preferred(positions: readonly number[], prefers: Preference): number {
  return positions.reduce((a, b) => (prefers === 'shortest' ? Math.min(a, b) : Math.max(a, b)));
}

/** A sequence in the pieces that take their shares in turn. Neighbours with nothing to divide act as one. */
function piecesOf(parts: readonly Pattern[]): { pattern: Pattern; traits: Traits }[] {
  const runs: { parts: Pattern[]; traits: Traits }[] = [];
  let open: (typeof runs)[number] | undefined;
  for (const part of parts) {
    const traits = open ? combined(open.traits, traitsOf(part)) : traitsOf(part);
    if (traits.isDivided) {
      runs.push({ parts: [part], traits: traitsOf(part) });
      open = undefined;
    } else {
      if (!open) runs.push((open = { parts: [], traits }));
      open.parts.push(part);
      open.traits = traits;
    }
  }
  return runs.map(({ parts, traits }) => ({
    pattern: parts.length === 1 ? parts[0] : { kind: 'sequence', parts },
    traits,
  }));
}

/**
 * Shares out a match among the parts of its pattern. RE2 would do that by Perl's rules, where the order of alternatives
 * decides. In PostgreSQL each part in turn takes the longest, or shortest, text that lets the rest match.
 */
export class Division {
  readonly captures: (Span | undefined)[] = [];

  constructor(
    private readonly text: string,
    private readonly budget: StepBudget,
  ) {}

  /** Where the pattern can lead from these positions, reading toward `limit` and not past it. */
  private reach(pattern: Pattern, from: readonly number[], limit: number, forward: boolean): readonly number[] {
    if (from.length === 0) return from;
    this.budget.spend(from.length * STEP_COST);
    const { text } = this;
    switch (pattern.kind) {
      case 'set': {
        const reached = [];
        for (const at of from) {
          if (at === limit) continue;
          const width = (text.charCodeAt(forward ? at : at - 1) & 0xf800) === 0xd800 ? 2 : 1;
          const point = text.codePointAt(forward ? at : at - width) ?? 0;
          if (contains(pattern.set, point)) reached.push(forward ? at + width : at - width);
        }
        return reached;
      }
      case 'boundary':
        return from.filter((at) => holds(pattern.boundary, text, at));
      case 'capture':
        return this.reach(pattern.body, from, limit, forward);
      case 'sequence':
        return (forward ? pattern.parts : pattern.parts.toReversed()).reduce(
          (reached, part) => this.reach(part, reached, limit, forward),
          from,
        );
      case 'choice':
        return [...new Set(pattern.parts.flatMap((part) => this.reach(part, from, limit, forward)))];
      case 'repeat': {
        let latest = from;
        for (let count = 0; count < pattern.min; count++) latest = this.reach(pattern.body, latest, limit, forward);
        const reached = new Set(latest);
        for (let count = pattern.min; count < pattern.max && latest.length > 0; count++) {
          latest = this.reach(pattern.body, latest, limit, forward).filter((at) => !reached.has(at) && reached.add(at));
        }
        return [...reached];
      }
    }
  }

  private matches(pattern: Pattern, start: number, end: number): boolean {
    return this.reach(pattern, [start], end, true).includes(end);
  }

  /** Where the shortest match ends, given that there is one within the span. */
  shortestEnd(pattern: Pattern, start: number, end: number): number {
    return preferred(this.reach(pattern, [start], end, true), 'shortest');
  }

  /** The ends of `pattern` at which what follows it can start. */
  private endsAmong(pattern: Pattern, start: number, end: number, allowed: ReadonlySet<number>): number[] {
    return this.reach(pattern, [start], end, true).filter((at) => allowed.has(at));
  }

  /** Records the captures of a pattern that matches exactly this span. */
  divide(pattern: Pattern, start: number, end: number): void {
    if (!traitsOf(pattern).isDivided) return;
    if (pattern.kind === 'capture') {
      this.captures[pattern.number] = [start, end];
      this.divide(pattern.body, start, end);
    } else if (pattern.kind === 'choice') {
      const chosen = pattern.parts.find((part) => this.matches(part, start, end));
      if (chosen) this.divide(chosen, start, end);
    } else if (pattern.kind === 'sequence') {
      this.divideSequence(pattern.parts, start, end);
    } else if (pattern.kind === 'repeat') {
      const lastStart = this.lastRound(pattern, start, end);
      if (lastStart !== undefined) this.divide(pattern.body, lastStart, end);
    }
  }

  private divideSequence(parts: readonly Pattern[], start: number, end: number): void {
    const pieces = piecesOf(parts);
    const restStarts: (readonly number[])[] = [[end]];
    for (const { pattern } of pieces.slice(1).reverse())
      restStarts.unshift(this.reach(pattern, restStarts[0], start, false));
    let at = start;
    pieces.forEach(({ pattern, traits }, index) => {
      const allowed = restStarts[index];
      const next =
        allowed.length === 1
          ? allowed[0]
          : preferred(this.endsAmong(pattern, at, end, new Set(allowed)), traits.prefers);
      this.divide(pattern, at, next);
      at = next;
    });
  }

  /** Where the last round of a repetition starts, if it has any. Only that round's captures are kept. */
  private lastRound(repeat: Repeat, start: number, end: number): number | undefined {
    const { body, min, max } = repeat;
    const startsOf = (pattern: Pattern) => new Set(this.reach(pattern, [end], start, false));
    if (min > 0) {
      const earlier = { ...repeat, min: min - 1, max: max - 1 };
      return preferred(this.endsAmong(earlier, start, end, startsOf(body)), traitsOf(repeat).prefers);
    }
    const { prefers } = traitsOf(body);
    if (start === end) return prefers !== 'shortest' && this.matches(body, start, end) ? start : undefined;
    const unbounded = max === Infinity ? startsOf(repeat) : undefined;
    for (let at = start, left = max - 1; ; left--) {
      const ends = this.endsAmong(body, at, end, unbounded ?? startsOf({ ...repeat, max: left }));
      const next = preferred(
        ends.filter((position) => position > at),
        prefers,
      );
      if (next === end) return at;
      at = next;
    }
  }
}
