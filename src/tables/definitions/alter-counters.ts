import type { ActionOf, AlterSequence } from '../../sql/definitions/bind-alter.js';
import { type CounterOptions, counterRange, counterWith } from '../../sql/definitions/bind-counter.js';
import { requireTable } from '../../storage/snapshot.js';
import { type Counter, definitionOf, nextNumber, type TableColumn, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { setNextNumber } from '../counters.js';
import type { Draft } from '../draft.js';
import { namedCounter, withColumnChanged } from './elements.js';
import { columnPosition, exists, ownerOf, wrongKind } from './names.js';
import { tableToChange } from './redefine.js';

/** A bound that was that of the old type becomes that of the new. */
export function counterOfType(counter: Counter, from: TypeName, to: TypeName): Counter {
  const [least, greatest] = counterRange(from).map(String);
  const [min, max] = counterRange(to);
  const options = {
    minvalue: counter.min === least ? min : undefined,
    maxvalue: counter.max === greatest ? max : undefined,
  };
  return { ...counter, ...counterWith(to, options, counter) };
}

function withOptions(draft: Draft, table: TableDefinition, column: TableColumn, old: Counter, options: CounterOptions) {
  const counter = { ...old, ...counterWith(column.type.name, options, old) };
  const present = requireTable(draft.snapshot, table.name);
  // The number after the last one that was given follows the new increment.
  const last =
    nextNumber(present, old) === BigInt(old.start) ? undefined : nextNumber(present, old) - BigInt(old.increment);
  const following = last === undefined ? old.start : last + BigInt(counter.increment);
  setNextNumber(
    draft,
    table.name,
    counter,
    options.restart === undefined ? following : (options.restart ?? counter.start),
  );
  return withColumnChanged(table, column.name, { counter });
}

export function withIdentity(
  draft: Draft,
  table: TableDefinition,
  action: ActionOf<'add identity' | 'set identity' | 'drop identity'>,
): TableDefinition {
  const column = table.columns[columnPosition(table, action.column)];
  const { name, counter } = column;
  const unfit = (fault: string) =>
    sqlError('object_not_in_prerequisite_state', `column ${quoted(name)} of relation ${quoted(table.name)} ${fault}`);
  if (action.kind === 'add identity') {
    const added = counterWith(column.type.name, action.options);
    if (!column.notNull) throw unfit('must be declared NOT NULL before identity can be added');
    if (counter ?? column.default)
      throw unfit(counter?.identity ? 'is already an identity column' : 'already has a default value');
    return withColumnChanged(table, name, { counter: namedCounter(draft, table, name, added) });
  }
  if (counter?.identity && action.kind !== 'drop identity')
    return withOptions(draft, table, column, counter, action.options);
  if (counter?.identity) return withColumnChanged(table, name, { counter: undefined });
  if (action.kind === 'drop identity' && action.ifExists) return table;
  throw unfit('is not an identity column');
}

export function alterSequence(draft: Draft, { name, ifExists, options }: AlterSequence): void {
  if (!exists(draft, name, ifExists)) return;
  const owner = ownerOf(draft, name);
  const column = owner?.columns.find(({ counter }) => counter?.name === name);
  if (!owner || !column?.counter) throw wrongKind(name, 'sequence');
  const definition = withOptions(
    draft,
    definitionOf(tableToChange(draft, owner.name)),
    column,
    column.counter,
    options,
  );
  draft.apply({ kind: 'alter', name: owner.name, definition });
}
