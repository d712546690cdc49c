import { type Code, compile, helper, js } from '../codegen/code.js';
import { accessColumn, columnShape } from '../codegen/column-access.js';
import { type Operand, shownScale } from '../codegen/emitter.js';
import { DAY_MICROS, formatTimestamp } from '../types/datetime.js';
import type { Decimal } from '../types/decimal.js';
import { formatFloating } from '../types/float.js';
import { type ElementType, type TypeName, TYPES } from '../types/sql-type.js';
import { formatClock } from '../types/time.js';
import { type Batch, batchOf } from '../vector/batch.js';
import { type Column, columnOf, isNarrow, type TextColumn, textColumn } from '../vector/column.js';
import { TextBuilder } from '../vector/text-entries.js';
import { elementsOf } from './array-elements.js';
import { ByteSink } from './byte-sink.js';
import { writeAscii, writeDate, writeDecimal, writeInteger, writeShortDouble, writeTime } from './write-numbers.js';
import { TEXT_EXPANSION, writeCsvText, writeJsonLine, writeJsonText, writeRaw } from './write-text.js';

/** How rows are spelled. */
export interface RowSyntax {
  readonly values: 'json' | 'csv' | 'csv-raw';
  readonly bigintsAsStrings: boolean;
  /** The text before each value, and after the last. */
  readonly punctuation: readonly string[];
}

/** Writes rows until the sink holds `stopAt` bytes, and returns how many. */
type Kernel = (columns: readonly Column[], length: number, sink: ByteSink, stopAt: number) => number;

/** Room for any value but text, and for the bytes that a whole-word write runs over. */
const VALUE_BYTES = 48;

/** Constant text becomes word stores. Only numbers reach the source. */
function constant(text: string): Code {
  const bytes = Buffer.from(text);
  const padded = Buffer.concat([bytes, Buffer.alloc(3)]);
  const stores: Code[] = [];
  for (let offset = 0; offset < bytes.length; offset += 4) {
    stores.push(js`view.setInt32(at + ${offset}, ${padded.readInt32LE(offset)}, true);`);
  }
  return js`${stores} at += ${bytes.length};`;
}

function writeTimeOfDay(view: DataView, at: number, micros: number): number {
  return writeAscii(view, at, formatClock(Math.floor(micros / 36e8), micros % 36e8));
}

function writeFloat(view: DataView, at: number, value: number, single: number, json: number): number {
  const text = formatFloating(value, single === 1 ? 'real' : 'double precision');
  return writeAscii(view, at, json === 1 && !Number.isFinite(value) ? `"${text}"` : text);
}

/** Writes the rows of a result with one kernel, generated for the forms of each batch's columns. */
export class RowEncoder {
  private readonly kernels = new Map<string, Kernel>();
  private readonly elementEncoders = new Map<ElementType, RowEncoder>();
  private readonly json: boolean;

  constructor(
    private readonly types: readonly TypeName[],
    private readonly syntax: RowSyntax,
  ) {
    this.json = syntax.values === 'json';
  }

  /** Returns how many of the leading rows it wrote before the sink reached `stopAt`. */
  write(batch: Batch, sink: ByteSink, stopAt: number): number {
    const columns = batch.columns.map((column, position) => this.spelledOut(column, this.types[position]));
    let shape = '';
    for (const column of columns) shape += columnShape(column);
    let kernel = this.kernels.get(shape);
    if (!kernel) this.kernels.set(shape, (kernel = this.generate(columns)));
    return kernel(columns, batch.length, sink, stopAt);
  }

  /** Arrays as JSON, with each element spelled as it would be in a column. */
  private jsonArrays(arrays: TextColumn, type: ElementType): TextColumn {
    let encoder = this.elementEncoders.get(type);
    if (!encoder)
      this.elementEncoders.set(type, (encoder = new RowEncoder([type], { ...this.syntax, punctuation: ['', '\n'] })));
    const { column, lengths } = elementsOf(arrays, type);
    const sink = new ByteSink();
    encoder.write(batchOf([column], column.values.length), sink, Infinity);
    const lines = sink.contents().toString().split('\n');
    sink.release();
    const builder = new TextBuilder(lengths.length);
    let end = 0;
    for (const length of lengths) builder.pushString(`[${lines.slice(end, (end += length)).join(',')}]`);
    return textColumn(builder.entries(), arrays.nulls);
  }

  /** A wide column, and in JSON an array, is turned into its final text first. */
  private spelledOut(column: Column, type: TypeName): Column {
    const { element } = TYPES[type];
    if (element && this.json) return this.jsonArrays(column as TextColumn, element);
    if (column.form !== 'wide') return column;
    const spell = (value: Decimal) => {
      const isTime = type === 'timestamp' || type === 'timestamptz';
      const text = isTime ? formatTimestamp(value, 'T', type === 'timestamptz' ? 'Z' : '') : TYPES[type].format(value);
      const bare = !this.json || (type === 'bigint' && !this.syntax.bigintsAsStrings && isNarrow(value));
      return bare ? text : `"${text}"`;
    };
    return { ...columnOf('text', column.values.map(spell)), nulls: column.nulls };
  }

  /** Code that writes one value, and the fixed text around it. */
  private value(operand: Operand, type: TypeName, position: number): { open?: string; code: Code; close?: string } {
    const { json, syntax } = this;
    const quote = json ? '"' : '';
    const write = (target: object, args: Code) => js`at = ${helper(target)}(view, at, ${args});`;
    if (operand.form === 'bytes') {
      const text = js`source${position}, start${position}, end${position}`;
      if (TYPES[type].storage !== 'text') return { code: write(writeRaw, text) };
      if (json && (type === 'json' || type === 'jsonb' || TYPES[type].element))
        return { code: write(writeJsonLine, text) };
      if (json) return { open: quote, code: write(writeJsonText, text), close: quote };
      return { code: write(writeCsvText, js`${text}, ${Number(syntax.values === 'csv')}`) };
    }
    const { value } = operand;
    if (operand.form === 'narrow' && type === 'numeric') {
      return {
        open: quote,
        code: write(writeDecimal, js`${value}, ${operand.scale}, ${shownScale(operand)}`),
        close: quote,
      };
    }
    switch (type) {
      case 'boolean':
        // "true", or "fals" and an "e" that the next write covers if it is not needed.
        return {
          code: js`view.setInt32(at, ${0x736c6166} ^ (-${value} & ${0x736c6166 ^ 0x65757274}), true); view.setUint8(at + 4, 0x65); at += 5 - ${value};`,
        };
      case 'real':
        return { code: write(writeFloat, js`${value}, 1, ${Number(json)}`) };
      case 'double precision':
        return {
          code: js`{
            const end = ${helper(writeShortDouble)}(view, at, ${value});
            if (end > at) at = end; else ${write(writeFloat, js`${value}, 0, ${Number(json)}`)}
          }`,
        };
      case 'date':
        return { open: quote, code: write(writeDate, value), close: quote };
      case 'time':
        return { open: quote, code: write(writeTimeOfDay, value), close: quote };
      case 'timestamp':
      case 'timestamptz':
        // The value is split here because passing a large double to a function allocates.
        return {
          open: quote,
          code: js`{
            const days = Math.floor(${value} / ${DAY_MICROS}), micros = ${value} - days * ${DAY_MICROS}, seconds = (micros / 1e6) | 0;
            ${write(writeDate, js`days | 0`)}
            ${write(writeTime, js`seconds, (micros - seconds * 1e6) | 0`)}
          }`,
          close: (type === 'timestamptz' ? 'Z' : '') + quote,
        };
      default: {
        const around = type === 'bigint' && syntax.bigintsAsStrings ? quote : '';
        return { open: around, code: write(writeInteger, value), close: around };
      }
    }
  }

  private generate(columns: readonly Column[]): Kernel {
    const { punctuation } = this.syntax;
    const setup: Code[] = [];
    const measure: Code[] = [];
    const steps: Code[] = [];
    let pending = '';
    columns.forEach((column, position) => {
      const { setup: loads, operand, isNull } = accessColumn(column, position);
      setup.push(loads);
      if (operand.form === 'bytes') {
        setup.push(js`const source${position} = columns[${position}].entries.view;`);
        measure.push(js`const start${position} = ${operand.start}, end${position} = ${operand.end};`);
        measure.push(js`room += (end${position} - start${position}) * ${TEXT_EXPANSION};`);
      }
      const { open = '', code, close = '' } = this.value(operand, this.types[position], position);
      pending += punctuation[position];
      if (isNull) {
        const missing = constant(pending + (this.json ? 'null' : ''));
        steps.push(
          js`if (${isNull} === 1) { ${missing} } else { ${constant(pending + open)} ${code} ${constant(close)} }`,
        );
      } else {
        steps.push(constant(pending + open), code);
      }
      pending = isNull ? '' : close;
    });
    const fixedBytes = Buffer.byteLength(punctuation.join('')) + (columns.length + 1) * VALUE_BYTES;
    return compile(js`function (columns, length, sink, stopAt) {
      ${setup}
      let view = sink.view, capacity = sink.bytes.length, at = sink.length, row = 0;
      for (; row < length && at < stopAt; row++) {
        let room = ${fixedBytes};
        ${measure}
        if (at + room > capacity) {
          sink.length = at;
          sink.reserve(room);
          view = sink.view;
          capacity = sink.bytes.length;
        }
        ${steps}
        ${constant(pending + punctuation[columns.length])}
      }
      sink.length = at;
      return row;
    }`) as Kernel;
  }
}
