import { LRUCache } from 'lru-cache';

const SOURCE = Symbol('source');

/** JavaScript source. Only `js` makes it, and `js` takes no strings, so users' text can never become code. */
export interface Code {
  readonly [SOURCE]: string;
}

type Part = Code | number | readonly Code[];

function sourceOf(part: Part): string {
  if (typeof part === 'number') return part < 0 ? `(${part})` : String(part);
  if (Array.isArray(part)) return part.map(sourceOf).join('\n');
  const source: unknown = (part as Code)[SOURCE];
  if (typeof source !== 'string') throw new TypeError('generated code takes only code and numbers');
  return source;
}

/** A list of code becomes lines. */
export function js(template: TemplateStringsArray, ...parts: Part[]): Code {
  let source = template[0];
  for (let at = 0; at < parts.length; at++) source += sourceOf(parts[at]) + template[at + 1];
  return { [SOURCE]: source };
}

export function joinCode(parts: readonly Code[], separator: Code): Code {
  return { [SOURCE]: parts.map(sourceOf).join(separator[SOURCE]) };
}

const helpers: object[] = [];
const helperNames = new Map<object, Code>();

/** Names a long-lived function or object for generated code, which sees it as a constant and can inline it. */
export function helper(target: object): Code {
  let name = helperNames.get(target);
  if (!name) helperNames.set(target, (name = js`$helper${helpers.push(target) - 1}`));
  return name;
}

const compiled = new LRUCache<string, object>({ maxSize: 8_000_000, sizeCalculation: (_, source) => source.length });

/** Evaluates a function expression. Equal source gives the same function, which V8 has probably optimized already. */
export function compile(code: Code): unknown {
  const source = code[SOURCE];
  let result = compiled.get(source);
  if (!result) {
    const used = new Set(Array.from(source.matchAll(/\$helper(\d+)/g), (match) => match[1]));
    const constants = [...used].map((index) => `const $helper${index} = helpers[${index}];`).join('\n');
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- the one place where source becomes code
    const factory = new Function('helpers', `'use strict';\n${constants}\nreturn ${source}`) as (
      from: object[],
    ) => object;
    compiled.set(source, (result = factory(helpers)));
  }
  return result;
}
