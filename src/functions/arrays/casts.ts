import { compile, js } from '../../codegen/code.js';
import { Emitter } from '../../codegen/emitter.js';
import { arrayOf, type ElementType, itemValue, mapArray, outputText, TYPES, type Value } from '../../types/sql-type.js';
import { cast, type Cast } from '../casts.js';

type Convert = (value: Value) => Value | null;

/** A cast as a plain function, even if it is only written inline. */
function conversion({ name, args, body, inline }: Cast): Convert {
  if (body) return body as Convert;
  const emit = new Emitter();
  const result = inline?.(emit, [emit.fromValue(js`value`, TYPES[args[0]].storage)]);
  if (!result) throw new Error(`${name}(${args[0]}) has no body`);
  const value = emit.toValue(result);
  return compile(js`function (value) { ${emit.body} return ${value}; }`) as Convert;
}

function elementwise(elementCast: Cast): Cast {
  const [from, to] = [elementCast.args[0], elementCast.returns] as ElementType[];
  let convert: Convert | undefined;
  return cast(arrayOf(from), arrayOf(to), elementCast.context, {
    body: (array: string) =>
      mapArray(array, (item) => {
        const value = (convert ??= conversion(elementCast))(itemValue(item, from));
        return value === null ? null : outputText(value, to);
      }),
  });
}

/** An array converts wherever its elements do. */
export function arrayCasts(casts: readonly Cast[]): Cast[] {
  return casts.filter(({ args, returns }) => !TYPES[args[0]].element && !TYPES[returns].element).map(elementwise);
}
