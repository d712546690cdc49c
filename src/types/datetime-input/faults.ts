import { type Condition, invalidInput, quoted, sqlError } from '../errors.js';

/** Why a date, time or interval cannot be read. Only `reading` knows the text and type that the message names. */
export class InputFault extends Error {
  constructor(
    readonly condition: Condition,
    message = '',
  ) {
    super(message);
  }
}

export function badFormat(): Error {
  return new InputFault('invalid_datetime_format');
}

export function fieldOverflow(): Error {
  return new InputFault('datetime_field_overflow', 'date/time field value out of range');
}

export function offsetOverflow(): Error {
  return new InputFault('invalid_time_zone_displacement_value', 'time zone displacement out of range');
}

/** The result of `read`, or undefined if it finds a fault of format. */
export function ifWellFormed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputFault && error.condition === 'invalid_datetime_format') return undefined;
    throw error;
  }
}

/** Runs `read`, and reports its faults as SQL errors. */
export function reading<T>(type: string, text: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputFault)) throw error;
    if (error.condition === 'invalid_datetime_format') throw invalidInput(type, text, error.condition);
    if (type !== 'interval') throw sqlError(error.condition, `${error.message}: ${quoted(text)}`);
    throw sqlError('interval_field_overflow', `interval field value out of range: ${quoted(text)}`);
  }
}
