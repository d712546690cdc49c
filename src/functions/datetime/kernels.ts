import { type Code, js } from '../../codegen/code.js';
import type { Emitter, Operand } from '../../codegen/emitter.js';
import { DAY_MICROS } from '../../types/calendar.js';

/** The string of a text or interval that is the same for every row. */
export function constantOf(operand: Operand): Code | undefined {
  return operand.form === 'bytes' ? operand.string : undefined;
}

/** The day of a date or narrow timestamp, and the microseconds since its midnight. */
export function splitOperand(emit: Emitter, { form, value }: Operand): [days: Code, micros: Code] {
  if (form === 'number') return [value, js`0`];
  const days = emit.compute(js`Math.floor(${value} / ${DAY_MICROS}) | 0`);
  return [days, emit.compute(js`${value} - ${days} * ${DAY_MICROS}`)];
}
