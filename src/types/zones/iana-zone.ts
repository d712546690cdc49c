import { CYCLE_DAYS, modulo, toDays } from '../calendar.js';
import type { Zone } from './zone.js';

const DAY = 86_400;

/** No zone has changed its offset twice within this time. */
const PROBE_SECONDS = 3 * DAY;
const SPAN_SECONDS = 32 * PROBE_SECONDS;

// Nothing changed before 1800. From 2100 on each zone follows one rule, and so repeats with the calendar.
const FIRST_CHANGE = toDays(1800, 1, 1) * DAY;
const RULES_ONLY = toDays(2100, 1, 1) * DAY;
const CYCLE_SECONDS = CYCLE_DAYS * DAY;

/** An offset that holds up to an instant, and what follows it within the same span. */
interface Period {
  readonly offset: number;
  readonly end: number;
  readonly next?: Period;
}

/** A zone of the IANA database. `Intl` is slow and does not list transitions, so they are searched for and kept. */
export class IanaZone implements Zone {
  readonly isFixed: boolean;
  private readonly format: Intl.DateTimeFormat;
  private readonly spans: (Period | undefined)[];

  /** Throws a RangeError for an unknown name. */
  constructor(timeZone: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' });
    this.isFixed = /^(UTC$|Etc\/)/.test(this.format.resolvedOptions().timeZone);
    this.spans = Array.from({ length: Math.ceil((RULES_ONLY + CYCLE_SECONDS - FIRST_CHANGE) / SPAN_SECONDS) });
  }

  offsetAt(instant: number): number {
    const time =
      instant < RULES_ONLY ? Math.max(instant, FIRST_CHANGE) : RULES_ONLY + modulo(instant - RULES_ONLY, CYCLE_SECONDS);
    const span = Math.floor((time - FIRST_CHANGE) / SPAN_SECONDS);
    const start = FIRST_CHANGE + span * SPAN_SECONDS;
    let period = (this.spans[span] ??= this.periodFrom(start, start + SPAN_SECONDS));
    while (period.next && time >= period.end) period = period.next;
    return period.offset;
  }

  offsetOfLocal(local: number): number {
    const after = this.offsetAt(local + DAY);
    return this.offsetAt(local - after) === after ? after : this.offsetAt(local - DAY);
  }

  private periodFrom(start: number, limit: number): Period {
    const offset = this.probe(start);
    for (let same = start; same < limit; same += PROBE_SECONDS) {
      let end = Math.min(same + PROBE_SECONDS, limit);
      if (this.probe(end) === offset) continue;
      while (end - same > 1) {
        const middle = Math.floor((same + end) / 2);
        if (this.probe(middle) === offset) same = middle;
        else end = middle;
      }
      return { offset, end, next: this.periodFrom(end, limit) };
    }
    return { offset, end: limit, next: undefined };
  }

  private probe(instant: number): number {
    const found = /GMT([+-])(\d+):(\d+):?(\d*)/.exec(this.format.format(instant * 1000));
    if (!found) return 0;
    const [hours, minutes, seconds] = found.slice(2).map(Number);
    return ((found[1] === '-' ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds)) | 0;
  }
}
