import { type Code, helper, joinCode, js } from '../codegen/code.js';
import { accessColumn, type ColumnAccess } from '../codegen/column-access.js';
import { type Captured, Emitter, type Operand, shownScale } from '../codegen/emitter.js';
import { exactOverload } from '../functions/registry.js';
import { type Decimal, formatDecimal, normalize, ZERO } from '../types/decimal.js';
import { type Storage, TYPES, type Value } from '../types/sql-type.js';
import { type Column, isNarrow } from '../vector/column.js';
import { mix } from '../vector/hash.js';
import { type Call, type Expression, type InList, type Literal, literalValue, type Connective } from './expression.js';

/** An operand that may be NULL. `isNull` is code for 0 or 1, or null if it never is. */
export interface Result {
  readonly operand: Operand;
  readonly isNull: Code | null;
}

/** One choice of a CASE or COALESCE: after `test` has run, if `taken` holds, `value` is the answer. */
interface Branch {
  readonly test: readonly Code[];
  readonly taken: Code;
  readonly value: Captured<Result>;
}

const PLACEHOLDERS: Record<Storage, Value> = { int: 0, float: 0, exact: ZERO, text: '' };

function anyOf(flags: readonly (Code | null)[]): Code | null {
  const present = flags.filter((flag) => flag !== null);
  return present.length === 0 ? null : js`(${joinCode(present, js` | `)})`;
}

/** 1 if the boolean is true, and 0 if it is false or NULL. */
export function holds({ operand, isNull }: Result): Code {
  return isNull ? js`(${operand.value} & ~${isNull})` : operand.value;
}

function setKey(value: Value): number | string {
  return typeof value === 'object' ? formatDecimal(normalize(value)) : value;
}

function setHas(set: Set<unknown>, value: Value): number {
  return set.has(setKey(value)) ? 1 : 0;
}

function random(seed: number, ordinal: number): number {
  const high = mix(mix(mix(seed, ordinal / 2 ** 32), ordinal), seed / 2 ** 32);
  const low = mix(mix(high, seed), ~ordinal);
  return ((mix(high, 0) >>> 5) * 2 ** 26 + (low >>> 6)) / 2 ** 53;
}

/**
 * Writes the statements that evaluate an expression for one `row` of particular columns. What may fail runs only when
 * SQL would run it, so an error always belongs to a row. Literals reach the code as `bindings`.
 */
export class Generator {
  readonly emit = new Emitter();
  readonly bindings: unknown[] = [];
  readonly setup: Code[] = [];
  private readonly accesses = new Map<number, ColumnAccess>();

  /** With `wide`, exact numbers are never held narrow, so nothing can overflow. */
  constructor(
    private readonly columns: readonly Column[],
    private readonly wide: boolean,
  ) {}

  evaluate(expression: Expression): Result {
    switch (expression.kind) {
      case 'column':
        return this.column(expression.column);
      case 'literal':
        return this.literal(expression);
      case 'call':
        return this.call(expression);
      case 'and':
      case 'or':
        return this.logical(expression);
      case 'is null':
        return { operand: this.emit.number(this.evaluate(expression.args[0]).isNull ?? js`0`), isNull: null };
      case 'case':
        return this.choose(this.caseBranches(expression.args));
      case 'coalesce':
        return this.choose(expression.args.map((arg, at, { length }) => this.coalesceBranch(arg, at === length - 1)));
      case 'in':
        return this.inList(expression);
      case 'random': {
        const value = js`${helper(random)}(${this.bind(expression.seed)}, ordinal + row)`;
        return { operand: this.emit.number(value), isNull: null };
      }
    }
  }

  private bind(value: unknown, storage?: Storage): Code {
    const index = this.bindings.push(value) - 1;
    const source = js`bindings[${index}]`;
    const typed = storage === 'int' ? js`${source} | 0` : storage === 'float' ? js`+${source}` : source;
    this.setup.push(js`const constant${index} = ${typed};`);
    return js`constant${index}`;
  }

  private column(position: number): Result {
    let access = this.accesses.get(position);
    if (!access) {
      this.accesses.set(position, (access = accessColumn(this.columns[position], position)));
      this.setup.push(access.setup);
    }
    const { operand, isNull } = access;
    if (operand.form !== 'narrow' || !this.wide) return access;
    return { operand: { form: 'wide', value: this.emit.toValue(operand) }, isNull };
  }

  private literal(expression: Literal): Result {
    const { storage } = TYPES[expression.type];
    const value = literalValue(expression);
    return { operand: this.constant(value ?? PLACEHOLDERS[storage], storage), isNull: value === null ? js`1` : null };
  }

  private constant(value: Value, storage: Storage): Operand {
    if (typeof value === 'number') return { form: 'number', value: this.bind(value, storage), constant: value };
    if (typeof value === 'string') {
      const bytes = Buffer.from(value);
      const end = this.bind(bytes.length, 'int');
      return { form: 'bytes', value: this.bind(bytes), start: js`0`, end, string: this.bind(value) };
    }
    if (this.wide || !isNarrow(value)) return { form: 'wide', value: this.bind(value satisfies Decimal) };
    return { form: 'narrow', value: this.bind(Number(value.units), 'float'), scale: value.scale, shown: null };
  }

  /** Evaluates the arguments, then `build` unless one is NULL. */
  private strict(expressions: readonly Expression[], build: (args: Operand[]) => Operand): Result {
    const { emit } = this;
    const args = expressions.map((arg) => this.evaluate(arg));
    const flags = anyOf(args.map((arg) => arg.isNull));
    const isNull = flags && emit.compute(flags);
    const { result, lines, guarded } = emit.capture(() => build(args.map((arg) => arg.operand)));
    emit.emit(isNull && guarded ? js`if (${isNull} === 0) {\n${lines}\n}` : js`${lines}`);
    return { operand: result, isNull };
  }

  private call({ name, args, type }: Call): Result {
    const { emit } = this;
    const types = args.map((arg) => arg.type);
    const { storage } = TYPES[type];
    const { inline, body, nulls } = exactOverload(name, types);
    if (nulls === 'both' && body) {
      const values = args.map((arg) => {
        const { operand, isNull } = this.evaluate(arg);
        const value = emit.toValue(operand);
        return isNull ? js`(${isNull} ? null : ${value})` : value;
      });
      return this.nullable(emit.call(body, values), storage);
    }
    const gaveNull: (Code | null)[] = [];
    const { operand, isNull } = this.strict(args, (operands) => {
      // An inline never gives NULL: it leaves such a row to the wide run, as it does an overflow.
      const needsBody = this.wide && body && (storage === 'exact' || nulls);
      const inlined = needsBody ? undefined : inline?.(emit, operands);
      if (inlined) return inlined;
      if (!body) throw new Error(`${name}(${types.join(', ')}) has no body`);
      const values = operands.map((each) => emit.toValue(each));
      if (!nulls) return emit.fromValue(emit.call(body, values), storage);
      const result = this.nullable(emit.call(body, values), storage);
      gaveNull.push(result.isNull);
      return result.operand;
    });
    return { operand, isNull: anyOf([isNull, ...gaveNull]) };
  }

  /** The result of code that gives a `Value` or null. */
  private nullable(called: Code, storage: Storage): Result {
    const { emit } = this;
    const result = emit.compute(called, 'wide');
    return {
      operand: emit.fromValue(js`${result} ?? ${this.bind(PLACEHOLDERS[storage])}`, storage),
      isNull: emit.compute(js`+(${result} === null)`),
    };
  }

  private inList({ args, texts }: InList): Result {
    const type = TYPES[args[0].type];
    const set = this.bind(new Set(texts.map((text) => setKey(type.parse(text)))));
    return this.strict(args, ([arg]) => this.emit.number(this.emit.call(setHas, [set, this.emit.toValue(arg)])));
  }

  /** An argument settles AND by being false, and OR by being true. After that, guarded arguments do not run. */
  private logical({ kind, args }: Connective): Result {
    const { emit } = this;
    const invert = kind === 'and' ? 1 : 0;
    const settled = emit.declare();
    let unknown: Code | null = null;
    for (const arg of args) {
      const { result, lines, guarded } = emit.capture(() => this.evaluate(arg));
      const settles = holds({
        ...result,
        operand: { form: 'number', value: js`(${result.operand.value} ^ ${invert})` },
      });
      const steps = [...lines, js`${settled} |= ${settles};`];
      if (result.isNull) steps.push(js`${(unknown ??= emit.declare())} |= ${result.isNull};`);
      emit.emit(guarded ? js`if (${settled} === 0) {\n${steps}\n}` : js`${steps}`);
    }
    return {
      operand: emit.number(js`${settled} ^ ${invert}`),
      isNull: unknown && emit.compute(js`${unknown} & ~${settled}`),
    };
  }

  private caseBranches(args: readonly Expression[]): Branch[] {
    const branches: Branch[] = [];
    const capture = (arg: Expression) => this.emit.capture(() => this.evaluate(arg));
    for (let at = 0; at + 1 < args.length; at += 2) {
      const test = capture(args[at]);
      branches.push({ test: test.lines, taken: js`${holds(test.result)} === 1`, value: capture(args[at + 1]) });
    }
    return [...branches, { test: [], taken: js`true`, value: capture(args[args.length - 1]) }];
  }

  private coalesceBranch(arg: Expression, last: boolean): Branch {
    const value = this.emit.capture(() => this.evaluate(arg));
    const { operand, isNull } = value.result;
    if (last || !isNull) return { test: [], taken: js`true`, value };
    const known = { ...value, lines: [], result: { operand, isNull: null } };
    return { test: value.lines, taken: js`${isNull} === 0`, value: known };
  }

  private choose(branches: readonly Branch[]): Result {
    const { emit } = this;
    const results = branches.map((branch) => branch.value.result);
    const operand = this.variablesFor(results.map((result) => result.operand));
    const isNull = results.some((result) => result.isNull) ? emit.declare() : null;
    const label = emit.label();
    const choices = branches.map(({ test, taken, value }) => {
      const { lines } = emit.capture(() => this.assign(operand, value.result.operand));
      const setNull = isNull && value.result.isNull ? js`${isNull} = ${value.result.isNull};` : js``;
      return js`${test}\nif (${taken}) {\n${value.lines}\n${lines}\n${setNull}\nbreak ${label};\n}`;
    });
    emit.emit(js`${label}: {\n${choices}\n}`);
    return { operand, isNull };
  }

  /** New variables that can hold any of the operands. */
  private variablesFor(operands: readonly Operand[]): Operand {
    const { emit } = this;
    if (operands.every((operand) => operand.form === 'narrow')) {
      const scale = Math.max(...operands.map((operand) => operand.scale));
      const mixed = operands.some((operand) => operand.shown ?? operand.scale !== scale);
      return { form: 'narrow', value: emit.declare(), scale, shown: mixed ? emit.declare() : null };
    }
    if (operands.every((operand) => operand.form === 'bytes')) {
      return { form: 'bytes', value: emit.declare('bytes'), start: emit.declare(), end: emit.declare() };
    }
    const form = operands.map(({ form }) => form).find((form) => form === 'wide' || form === 'string') ?? 'number';
    return { form, value: emit.declare(form) };
  }

  private assign(target: Operand, source: Operand): void {
    const { emit } = this;
    if (target.form === 'narrow' && source.form === 'narrow') {
      emit.emit(js`${target.value} = ${emit.rescale(source, target.scale).value};`);
      if (target.shown) emit.emit(js`${target.shown} = ${shownScale(source)};`);
    } else if (target.form === 'bytes' && source.form === 'bytes') {
      emit.emit(
        js`${target.value} = ${source.value}; ${target.start} = ${source.start}; ${target.end} = ${source.end};`,
      );
    } else {
      emit.emit(js`${target.value} = ${emit.toValue(source)};`);
    }
  }
}
