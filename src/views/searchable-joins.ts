import { conjuncts, logical } from '../expressions/expression.js';
import { joinKey } from '../optimizer/join-keys.js';
import { computed, reference } from '../plan/attribute.js';
import { extended, joined, type Logical, type LogicalOf, outputIds, outputOf } from '../plan/logical.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { joinedOutward, type Product, productOf, servedKeys } from './lookups.js';
import { equal } from './signed-rows.js';

/** Where no index could find an input's rows by its keys toward another input, those rows are stored with their keys. */
function withSearchableInput(
  { inputs, predicates }: Product,
  place: number,
  store: (input: Logical) => Logical,
): Product {
  const input = inputs[place];
  const own = outputIds(input);
  const others = inputs.filter((other) => other !== input).map(outputIds);
  const isServed = (other: ReadonlySet<number>) => {
    const keys = predicates.flatMap((predicate) => joinKey(predicate, own, other) ?? []);
    const values = keys.map(({ sides, nullSafe }, at) => ({ value: sides[0], at, nullSafe }));
    return keys.length === 0 || servedKeys(input, values).length > 0;
  };
  if (others.every(isServed)) return { inputs, predicates };

  const everyOther = new Set(others.flatMap((ids) => [...ids]));
  const keys = predicates.map((predicate) => joinKey(predicate, own, everyOther));
  const columns = keys.map((key) => (key && key.sides[0].kind !== 'column' ? computed(key.sides[0]) : undefined));
  return {
    inputs: inputs.with(
      place,
      store(
        extended(
          input,
          columns.filter((column) => column !== undefined),
        ),
      ),
    ),
    predicates: predicates.map((predicate, at) => {
      const [key, column] = [keys[at], columns[at]];
      return key && column ? equal(reference(column), key.sides[1], key.nullSafe) : predicate;
    }),
  };
}

/** A join in which a row of any input quickly finds its matches. A full join becomes a left join and an anti join. */
export function searchableJoin(
  join: LogicalOf<'join'>,
  cut: (input: Logical) => Logical,
  store: (input: Logical) => Logical,
): Logical {
  const given =
    join.type === 'inner'
      ? productOf(join)
      : { inputs: [join.left, join.right], predicates: conjuncts(join.condition) };
  let joining: Product = { ...given, inputs: given.inputs.map(cut) };
  for (const place of given.inputs.keys()) joining = withSearchableInput(joining, place, store);
  const [left, ...others] = joining.inputs;
  if (join.type === 'inner') return joinedOutward(left, { ...joining, inputs: others });
  const [right, condition] = [others[0], logical('and', joining.predicates)];
  if (join.type !== 'full') return { ...join, left, right, condition };
  return stacked([joined('left', left, right, condition), joined('anti', right, left, condition)], outputOf(join));
}
