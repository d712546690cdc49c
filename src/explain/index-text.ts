import type { KeySearch } from '../plan/index-access.js';
import type { Choices, KeyLimit } from '../storage/indexes/key-ranges.js';
import { literalText } from './expression-text.js';

function choicesText(column: string, { type, texts }: Choices): string {
  const values = texts.flatMap((text) => (text === null ? [] : literalText(text, type)));
  const tests = [
    ...(values.length > 0
      ? [values.length === 1 ? `${column} = ${values[0]}` : `${column} IN (${values.join(', ')})`]
      : []),
    ...(values.length < texts.length ? [`${column} IS NULL`] : []),
  ];
  return tests.length === 1 ? tests[0] : `(${tests.join(' OR ') || 'false'})`;
}

/** `columns` names those of the table. */
export function keySearchText({ index, choices, from, to }: KeySearch, columns: readonly string[]): string {
  const parts = choices.map((each, at) => choicesText(columns[index.keys[at].column], each));
  if (from ?? to) {
    const { column, descending } = index.keys[choices.length];
    const limitText = (limit: KeyLimit | undefined, sign: string) =>
      limit && limit.text !== null
        ? [`${columns[column]} ${sign}${limit.inclusive ? '=' : ''} ${literalText(limit.text, limit.type)}`]
        : [];
    const [low, high] = descending ? [to, from] : [from, to];
    const limits = [...limitText(low, '>'), ...limitText(high, '<')];
    parts.push(limits.join(' AND ') || `${columns[column]} IS NOT NULL`);
  }
  return parts.join(' AND ');
}
