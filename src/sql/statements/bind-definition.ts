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
import { bindCreateTable, bindCreateTableAs, type NewTable } from '../definitions/bind-table.js';
import { bindCreateView, type CreateView } from '../definitions/bind-view.js';
import type { Statement } from '../parse.js';

/** A statement that makes, changes or drops a table, view or index. */
export type Definition = NewTable | CreateView | CreateIndex | AlterTable | AlterSequence | Rename | Cluster | Drop;

/** Undefined for any other statement. */
export function bindDefinition(binding: Binding, { node, text }: Statement): Definition | undefined {
  if ('CreateStmt' in node) return bindCreateTable(binding, node.CreateStmt);
  if ('CreateTableAsStmt' in node) return bindCreateTableAs(binding, node.CreateTableAsStmt);
  if ('ViewStmt' in node) return bindCreateView(binding, node.ViewStmt, text());
  if ('IndexStmt' in node) return bindCreateIndex(node.IndexStmt);
  if ('AlterTableStmt' in node) return bindAlterTable(binding, node.AlterTableStmt);
  if ('AlterSeqStmt' in node) return bindAlterSequence(node.AlterSeqStmt);
  if ('RenameStmt' in node) return bindRename(node.RenameStmt);
  if ('ClusterStmt' in node) return bindCluster(node.ClusterStmt);
  if ('DropStmt' in node) return bindDrop(node.DropStmt);
  return undefined;
}
