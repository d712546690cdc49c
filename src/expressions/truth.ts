import { type Expression, FALSE, isTrue, logical, not, TRUE } from './expression.js';

/** The opposite of a predicate, with NOT moved inside AND and OR. */
export function negation(predicate: Expression): Expression {
  if (predicate.kind === 'and' || predicate.kind === 'or') {
    return logical(predicate.kind === 'and' ? 'or' : 'and', predicate.args.map(negation));
  }
  if (predicate.kind === 'literal') return predicate.text === null ? predicate : isTrue(predicate) ? FALSE : TRUE;
  return predicate.kind === 'call' && predicate.name === 'NOT' ? predicate.args[0] : not(predicate);
}

/** A predicate that is true for the same rows. It may be false where the given one is NULL, and so be simpler. */
export function truthOf(predicate: Expression): Expression {
  if (predicate.kind === 'literal') return isTrue(predicate) ? TRUE : FALSE;
  if (predicate.kind === 'call' && predicate.name === 'NOT') {
    const inward = negation(predicate.args[0]);
    return inward.kind === 'call' && inward.args[0] === predicate.args[0] ? predicate : truthOf(inward);
  }
  if (predicate.kind === 'coalesce' && predicate.args.length === 2 && isFalse(predicate.args[1])) {
    return truthOf(predicate.args[0]);
  }
  if (predicate.kind !== 'and' && predicate.kind !== 'or') return predicate;
  const { kind } = predicate;
  const args = predicate.args.map(truthOf).flatMap((arg) => (arg.kind === kind ? arg.args : [arg]));
  const settling = kind === 'and' ? FALSE : TRUE;
  if (args.includes(settling)) return settling;
  return logical(
    kind,
    args.filter((arg) => arg.kind !== 'literal'),
  );
}

export function isFalse(expression: Expression): boolean {
  return expression.kind === 'literal' && expression.type === 'boolean' && expression.text === FALSE.text;
}
