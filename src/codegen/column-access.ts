import type { Column } from '../vector/column.js';
import { type Code, js } from './code.js';
import type { Operand } from './emitter.js';

/** How a loop over `row` reads `columns[position]`. */
export interface ColumnAccess {
  /** Goes before the loop. */
  readonly setup: Code;
  readonly operand: Operand;
  /** 0 or 1; null if the column has no NULLs. */
  readonly isNull: Code | null;
}

export function accessColumn(column: Column, position: number): ColumnAccess {
  const source = js`columns[${position}]`;
  // The comment keeps kernels for integers and for doubles apart, so that each sees one type of array.
  const setup = [js`const values${position} = ${source}.values; ${column.form === 'int' ? js`/* int */` : js``}`];
  if (column.nulls) setup.push(js`const nulls${position} = ${source}.nulls;`);
  const value = js`values${position}[row]`;
  let operand: Operand;
  if (column.form === 'narrow') {
    if (column.shown) setup.push(js`const shown${position} = ${source}.shown;`);
    operand = { form: 'narrow', value, scale: column.scale, shown: column.shown && js`shown${position}[row]` };
  } else if (column.form === 'text') {
    setup.push(js`const { bytes: bytes${position}, offsets: offsets${position} } = ${source}.entries;`);
    const offsets = js`offsets${position}`;
    operand = {
      form: 'bytes',
      value: js`bytes${position}`,
      start: js`${offsets}[${value}]`,
      end: js`${offsets}[${value} + 1]`,
    };
  } else {
    operand = { form: column.form === 'wide' ? 'wide' : 'number', value };
  }
  return { setup: js`${setup}`, operand, isNull: column.nulls && js`nulls${position}[row]` };
}

/** Everything about a column that `accessColumn` builds into code. */
export function columnShape(column: Column): string {
  const scale = column.form === 'narrow' ? `${column.scale}${column.shown ? 's' : ''}` : '';
  return `${column.form[0]}${scale}${column.nulls ? '?' : ','}`;
}
