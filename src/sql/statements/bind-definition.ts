import type { Binding } from '../binding.js';
import { bindDrop, type Drop } from '../definitions/bind-drop.js';
import { bindCreateIndex, type CreateIndex } from '../definitions/bind-index.js';
import { bindCreateTable, bindCreateTableAs, type NewTable } from '../definitions/bind-table.js';
import { bindCreateView, type CreateView } from '../definitions/bind-view.js';
import type { Statement } from '../parse.js';

/** A statement that makes, changes or drops a table, view or index. */
export type Definition = NewTable | CreateView | CreateIndex | Drop;

/** Undefined for any other statement. */
export function bindDefinition(binding: Binding, { node, text }: Statement): Definition | undefined {
  if ('CreateStmt' in node) return bindCreateTable(binding, node.CreateStmt);
  if ('CreateTableAsStmt' in node) return bindCreateTableAs(binding, node.CreateTableAsStmt);
  if ('ViewStmt' in node) return bindCreateView(binding, node.ViewStmt, text());
  if ('IndexStmt' in node) return bindCreateIndex(node.IndexStmt);
  if ('DropStmt' in node) return bindDrop(node.DropStmt);
  return undefined;
}
