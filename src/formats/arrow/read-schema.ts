import { type DataType, type Field as ArrowField, Type } from '@uwdata/flechette';
import { quoted, unsupported } from '../../types/errors.js';
import { decimalScalar, type Scalar, type Shape } from '../columnar/shape.js';

/** How an array lies in its buffers, and the shape of its values. */
export type Field = { readonly shape: Shape; readonly children: readonly Field[] } & (
  | { readonly layout: 'null' | 'bits' | 'views' | 'struct' | 'runs' }
  /** `width` is the bytes of a value or of an offset, or the items of a list. */
  | { readonly layout: 'fixed' | 'fixed-binary' | 'binary' | 'list' | 'fixed-list'; readonly width: number }
  | { readonly layout: 'dictionary'; readonly width: number; readonly id: number; readonly values: Field }
);

const UNITS = ['second', 'milli', 'micro', 'nano'] as const;
const INTERVALS = [['months'], ['days', 'millis'], ['months', 'days', 'nanos']] as const;

function fixed(shape: Scalar, width: number): Field {
  return { layout: 'fixed', shape, width, children: [] };
}

function fromType(type: DataType, { name, metadata }: ArrowField): Field {
  const extension = (metadata as ArrowField['metadata'] | null)?.get('ARROW:extension:name');
  const text: Scalar = { kind: extension === 'arrow.json' ? 'json' : 'text' };
  const children = 'children' in type ? type.children.map(fieldOf) : [];
  const list = (): Shape => ({ kind: 'list', item: children[0].shape });
  switch (type.typeId) {
    case Type.Null:
      return { layout: 'null', shape: text, children };
    case Type.Bool:
      return { layout: 'bits', shape: { kind: 'boolean' }, children };
    case Type.Int:
      return fixed({ kind: 'integer', bits: type.bitWidth, signed: type.signed }, type.bitWidth / 8);
    case Type.Float:
      return fixed({ kind: 'float', bits: 16 << type.precision }, 2 << type.precision);
    case Type.Decimal:
      return fixed(decimalScalar(type.precision, type.scale), type.bitWidth / 8);
    case Type.Date:
      return type.unit === 0 ? fixed({ kind: 'date' }, 4) : fixed({ kind: 'date-millis' }, 8);
    case Type.Time:
      return fixed({ kind: 'time', unit: UNITS[type.unit] }, type.bitWidth / 8);
    case Type.Timestamp:
      return fixed({ kind: type.timezone ? 'timestamptz' : 'timestamp', unit: UNITS[type.unit] }, 8);
    case Type.Duration:
      return fixed({ kind: 'duration', unit: UNITS[type.unit] }, 8);
    case Type.Interval:
      return fixed({ kind: 'interval', fields: INTERVALS[type.unit] }, 4 << type.unit);
    case Type.Utf8:
    case Type.LargeUtf8:
      return { layout: 'binary', shape: text, width: type.offsets.BYTES_PER_ELEMENT, children };
    case Type.Binary:
    case Type.LargeBinary:
      return { layout: 'binary', shape: { kind: 'bytea' }, width: type.offsets.BYTES_PER_ELEMENT, children };
    case Type.Utf8View:
    case Type.BinaryView:
      return { layout: 'views', shape: type.typeId === Type.Utf8View ? text : { kind: 'bytea' }, children };
    case Type.FixedSizeBinary:
      return {
        layout: 'fixed-binary',
        shape: { kind: extension === 'arrow.uuid' ? 'uuid' : 'bytea' },
        width: type.stride,
        children,
      };
    case Type.List:
    case Type.LargeList:
      return { layout: 'list', shape: list(), width: type.offsets.BYTES_PER_ELEMENT, children };
    case Type.FixedSizeList:
      return { layout: 'fixed-list', shape: list(), width: type.stride, children };
    case Type.Map: {
      const [key, value] = children[0].children;
      return { layout: 'list', shape: { kind: 'map', key: key.shape, value: value.shape }, width: 4, children };
    }
    case Type.Struct: {
      const names = type.children.map((child) => child.name ?? '');
      return {
        layout: 'struct',
        shape: { kind: 'struct', names, fields: children.map(({ shape }) => shape) },
        children,
      };
    }
    case Type.RunEndEncoded:
      return { layout: 'runs', shape: children[1].shape, children };
    case Type.Dictionary: {
      const values = fromType(type.dictionary, { name, metadata } as ArrowField);
      return {
        layout: 'dictionary',
        shape: values.shape,
        width: type.indices.bitWidth / 8,
        id: type.id,
        values,
        children,
      };
    }
    default: {
      const [title] = Object.entries(Type).find(([, id]) => id === type.typeId) ?? [];
      throw unsupported(`the Arrow type ${title} (field ${quoted(name)})`);
    }
  }
}

export function fieldOf(field: ArrowField): Field {
  return fromType(field.type, field);
}
