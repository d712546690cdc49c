import { ZERO } from '../types/decimal.js';
import type { Storage } from '../types/sql-type.js';
import { POWERS_OF_TEN, widen } from '../vector/column.js';
import { type Code, helper, joinCode, js } from './code.js';

/** An int, float or boolean (0 or 1). */
export interface NumberOperand {
  readonly form: 'number';
  readonly value: Code;
  /** The value of a literal, for a function whose code depends on it. */
  readonly constant?: number;
}

/** One value of a narrow column. */
export interface NarrowOperand {
  readonly form: 'narrow';
  readonly value: Code;
  readonly scale: number;
  readonly shown: Code | null;
}

/** Text where it lies: `value` is the buffer. */
export interface BytesOperand {
  readonly form: 'bytes';
  readonly value: Code;
  readonly start: Code;
  readonly end: Code;
  /** The same text as a string, if that is at hand. */
  readonly string?: Code;
}

/** Names the variables that hold a value inside a kernel's loop. */
export type Operand =
  NumberOperand | NarrowOperand | BytesOperand | { readonly form: 'wide' | 'string'; readonly value: Code };

/** Statements that were set aside. They are `guarded` if they may fail or cost much, and so must run only when needed. */
export interface Captured<T> {
  readonly result: T;
  readonly lines: readonly Code[];
  readonly guarded: boolean;
}

const NO_BYTES = Buffer.alloc(0);

/** What a variable of each form holds before it is set. One type for life lets V8 keep it unboxed. */
const INITIAL: Record<Operand['form'], Code> = {
  number: js`0`,
  narrow: js`0`,
  wide: helper(ZERO),
  string: js`''`,
  bytes: helper(NO_BYTES),
};

/** Collects the statements that a kernel runs for each row. */
export class Emitter {
  private readonly declarations: Code[] = [];
  private lines: Code[] = [];
  private guarded = false;
  private labels = 0;

  get body(): Code {
    return js`${this.declarations}\n${this.lines}`;
  }

  emit(...lines: readonly Code[]): void {
    this.lines.push(js`${lines}`);
  }

  label(): Code {
    return js`block${this.labels++}`;
  }

  /** A variable that is visible in the whole body of the loop. */
  declare(form: Operand['form'] = 'number'): Code {
    const name = js`v${this.declarations.length}`;
    this.declarations.push(js`let ${name} = ${INITIAL[form]};`);
    return name;
  }

  compute(expression: Code, form: Operand['form'] = 'number'): Code {
    const name = this.declare(form);
    this.emit(js`${name} = ${expression};`);
    return name;
  }

  /** An expression over constants. The first row that needs it computes it for the whole batch. */
  once(expression: Code): Code {
    const name = js`v${this.declarations.length}`;
    // Unlike `let`, `var` outlives a round of the loop.
    this.declarations.push(js`var ${name};`);
    this.emit(js`${name} ??= ${expression};`);
    return name;
  }

  number(expression: Code): NumberOperand {
    return { form: 'number', value: this.compute(expression) };
  }

  /** A narrow result. If it is not exact, the kernel gives up and the batch runs again wide. */
  narrow(expression: Code, scale = 0, shown: Code | null = null): NarrowOperand {
    const value = this.compute(expression);
    this.emit(js`if (Math.abs(${value}) > ${Number.MAX_SAFE_INTEGER}) return undefined;`);
    return { form: 'narrow', value, scale, shown };
  }

  rescale(operand: NarrowOperand, scale: number): NarrowOperand {
    if (scale === operand.scale) return operand;
    return this.narrow(js`${operand.value} * ${POWERS_OF_TEN[scale - operand.scale]}`, scale, shownScale(operand));
  }

  failIf(condition: Code, error: () => Error): void {
    this.guarded = true;
    this.emit(js`if (${condition}) throw ${helper(error)}();`);
  }

  /** An expression that calls plain TypeScript. */
  call(target: object, args: readonly Code[]): Code {
    this.guarded = true;
    return js`${helper(target)}(${joinCode(args, js`, `)})`;
  }

  /** Runs `build` and hands back its statements for the caller to place. */
  capture<T>(build: () => T): Captured<T> {
    const outer = { lines: this.lines, guarded: this.guarded };
    this.lines = [];
    this.guarded = false;
    const captured = { result: build(), lines: this.lines, guarded: this.guarded };
    this.lines = outer.lines;
    this.guarded ||= outer.guarded;
    return captured;
  }

  /** The operand as a `Value`: a number, decimal or string. */
  toValue(operand: Operand): Code {
    switch (operand.form) {
      case 'narrow':
        return this.compute(this.call(widen, [operand.value, js`${operand.scale}`, shownScale(operand)]), 'wide');
      case 'bytes':
        return operand.string ?? this.compute(this.call(decode, [operand.value, operand.start, operand.end]), 'string');
      default:
        return operand.value;
    }
  }

  fromValue(expression: Code, storage: Storage): Operand {
    const form = storage === 'exact' ? 'wide' : storage === 'text' ? 'string' : 'number';
    return { form, value: this.compute(expression, form) };
  }

  toBytes(operand: Operand): BytesOperand {
    if (operand.form === 'bytes') return operand;
    const value = this.compute(this.call(encode, [operand.value]), 'bytes');
    return { form: 'bytes', value, start: js`0`, end: js`${value}.length` };
  }
}

function decode(bytes: Buffer, start: number, end: number): string {
  return bytes.toString('utf8', start, end);
}

function encode(text: string): Buffer {
  return Buffer.from(text);
}

export function shownScale(operand: NarrowOperand): Code {
  return operand.shown ?? js`${operand.scale}`;
}

export function byteRange({ value, start, end }: BytesOperand): Code[] {
  return [value, start, end];
}
