import type { Binding } from '../binding.js';
import {
  type AlterSequence,
  type AlterTable,
  bindAlterSequence,
  bindAlterTable,
  bindCluster,
  bindRename,
  type Cluster,
  type Rename,
} from '../definitions/bind-alter.js';
import { bindDrop, type Drop } from '../definitions/bind-drop.js';
import { bindCreateIndex, type CreateIndex } from '../definitions/bind-index.js';
import {
  bindCreateMaterializedView,
  bindCreateView,
  bindRefresh,
  type CreateMaterializedView,
  type CreateView,
  type Refresh,
} from '../definitions/bind-view.js';
import type { Statement } from '../parse.js';
import { bindPartitionStatement, type PartitionStatement } from '../partitions/bind-partition-statement.js';
import {
  bindPartitionedTable,
  bindPartitionedTableAs,
  type NewPartitionedTable,
} from '../partitions/bind-partitioned-table.js';

/** A statement that makes, changes or drops a table, view or index. */
export type Definition =
  | NewPartitionedTable
  | PartitionStatement
  | CreateView
  | CreateMaterializedView
  | Refresh
  | CreateIndex
  | AlterTable
  | AlterSequence
  | Rename
  | Cluster
  | Drop;

/** Undefined for any other statement. */
export function bindDefinition(binding: Binding, { node, text }: Statement): Definition | undefined {
  const ofPartitions = bindPartitionStatement(binding, node);
  if (ofPartitions) return ofPartitions;
  if ('CreateStmt' in node) return bindPartitionedTable(binding, node.CreateStmt);
  if ('CreateTableAsStmt' in node && node.CreateTableAsStmt.objtype === 'OBJECT_MATVIEW')
    return bindCreateMaterializedView(binding, node.CreateTableAsStmt, text());
  if ('RefreshMatViewStmt' in node) return bindRefresh(binding, node.RefreshMatViewStmt);
  if ('CreateTableAsStmt' in node) return bindPartitionedTableAs(binding, node.CreateTableAsStmt);
  if ('ViewStmt' in node) return bindCreateView(binding, node.ViewStmt, text());
  if ('IndexStmt' in node) return bindCreateIndex(node.IndexStmt);
  if ('AlterTableStmt' in node) return bindAlterTable(binding, node.AlterTableStmt);
  if ('AlterSeqStmt' in node) return bindAlterSequence(node.AlterSeqStmt);
  if ('RenameStmt' in node) return bindRename(node.RenameStmt);
  if ('ClusterStmt' in node) return bindCluster(node.ClusterStmt);
  if ('DropStmt' in node) return bindDrop(node.DropStmt);
  return undefined;
}
