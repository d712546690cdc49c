import { z } from 'zod';
import type { ResultColumn } from '../../plan/logical.js';
import { checkedModifiers } from '../../sql/typing/type-names.js';
import type { TableColumn } from '../../storage/table.js';
import { COLUMN_TYPES, type ElementType, type TypeName, TYPES } from '../../types/sql-type.js';
import { fileError } from '../incoming-file.js';
import { checkColumnCount } from '../staged/staged-format.js';
import { type Shape, sqlTypeOf } from './shape.js';

// Parquet and Arrow lack some SQL types, which are written as text. A note in the file's metadata brings them back.

export const DECLARED_TYPES_KEY = 'dogear.types';

const noteSchema = z.array(
  z.object({ name: z.string(), type: z.enum(COLUMN_TYPES), modifiers: z.array(z.int().min(-1000)).min(1).optional() }),
);

export function declaredTypesNote(columns: readonly ResultColumn[]): string {
  return JSON.stringify(columns, ['name', 'type', 'modifiers']);
}

function elementOf(type: TypeName): ElementType {
  return TYPES[type].element ?? (type as ElementType);
}

/** Other programs copy the note, though they may have changed the column. */
function mayBeWrittenAs(declared: TypeName, written: TypeName): boolean {
  const isText = ['text', 'json'].includes(elementOf(written));
  return declared === written || (isText && !TYPES[declared].element === !TYPES[written].element);
}

export function declaredColumns(names: readonly string[], shapes: readonly Shape[], note = '[]'): TableColumn[] {
  if (names.length === 0) throw fileError('the file has no columns');
  checkColumnCount(names.length);
  const declared = new Map(noteSchema.safeParse(JSON.parse(note)).data?.map((column) => [column.name, column]));
  return names.map((name, at) => {
    const written = sqlTypeOf(shapes[at]);
    const { type, modifiers } = declared.get(name) ?? {};
    if (!type || !mayBeWrittenAs(type, written.name)) return { name, type: written };
    // A decimal's own digits count, unless they are what the declared ones become.
    if (written.modifiers && !(modifiers && (modifiers[1] < 0 || modifiers[1] > modifiers[0])))
      return { name, type: written };
    return {
      name,
      type: { name: type, ...(modifiers && { modifiers: checkedModifiers(elementOf(type), modifiers) }) },
    };
  });
}
