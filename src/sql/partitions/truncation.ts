import { layoutOf } from '../../storage/partitions/layout.js';
import { findPartition, followersOf, partitionAsTable } from '../../storage/partitions/relations.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { quoted, unsupported } from '../../types/errors.js';

/** The tables that follow a table, or their partitions that go with a partition. */
function followingParts(snapshot: Snapshot, table: Table): Table[] {
  const id = findPartition(snapshot, table.name)?.placed.partition.id;
  return followersOf(snapshot, table).map((child) => {
    const placed = id === undefined ? undefined : layoutOf(child.partitioning).byId.get(id);
    return placed ? partitionAsTable({ table: child, placed }) : child;
  });
}

function isWithin(snapshot: Snapshot, part: Table, { name }: Table): boolean {
  return part.partitionOf === name || findPartition(snapshot, part.name)?.placed.parent?.partition.name === name;
}

/**
 * What TRUNCATE empties, children before their parents and no row twice. As in PostgreSQL, a table that refers to a
 * named one must be named too, unless CASCADE is.
 */
export function truncationOrder(snapshot: Snapshot, named: readonly Table[], cascade: boolean): Table[] {
  const ordered = new Set<Table>();
  const visit = (table: Table) => {
    for (const child of followingParts(snapshot, table)) {
      const cover = named.find((other) => isWithin(snapshot, child, other)) ?? child;
      if (!cascade && !named.includes(cover)) {
        throw unsupported(`truncating ${quoted(table.name)} alone, to which ${quoted(child.name)} refers,`, {
          hint: `Truncate ${quoted(child.name)} at the same time, or add CASCADE.`,
        });
      }
      visit(cover);
    }
    ordered.add(table);
  };
  named.forEach(visit);
  const all = [...ordered];
  const depth = (table: Table): number => Math.max(0, ...followersOf(snapshot, table).map((child) => depth(child) + 1));
  return all
    .filter((table) => !all.some((other) => isWithin(snapshot, table, other)))
    .sort((a, b) => depth(a) - depth(b));
}
