import type * as pg from 'libpg-query';
import { requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { describeKind, type Statement } from '../parse.js';
import { refusingOnly } from '../partitions/only.js';
import { truncationOrder } from '../partitions/truncation.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindDefinition, type Definition } from './bind-definition.js';
import { bindInsert } from './changes/bind-insert.js';
import { bindDelete, bindUpdate } from './changes/bind-update.js';
import type { RowChange } from './changes/row-change.js';

export interface Truncation {
  readonly command: 'TRUNCATE TABLE';
  readonly tables: readonly Table[];
  readonly restartsIdentity: boolean;
}

export type Write = Definition | RowChange | Truncation;

function bindTruncate(binding: Binding, statement: pg.TruncateStmt): Truncation {
  const relations = (statement.relations ?? []).flatMap((node) => ('RangeVar' in node ? [node.RangeVar] : []));
  const tables = relations.map((relation) => {
    const name = writableName(relationName(relation));
    if (binding.snapshot.views.has(name)) throw sqlError('wrong_object_type', `${quoted(name)} is not a table`);
    return refusingOnly(relation, requireTable(binding.snapshot, name));
  });
  const ordered = truncationOrder(binding.snapshot, tables, statement.behavior === 'DROP_CASCADE');
  return { command: 'TRUNCATE TABLE', tables: ordered, restartsIdentity: statement.restart_seqs ?? false };
}

export function bindWrite(binding: Binding, statement: Statement): Write {
  const { node } = statement;
  binding.startStatement();
  if ('InsertStmt' in node) return bindInsert(binding, node.InsertStmt);
  if ('UpdateStmt' in node) return bindUpdate(binding, node.UpdateStmt);
  if ('DeleteStmt' in node) return bindDelete(binding, node.DeleteStmt);
  if ('TruncateStmt' in node) return bindTruncate(binding, node.TruncateStmt);
  const definition = bindDefinition(binding, statement);
  if (definition) return definition;
  if ('SelectStmt' in node || 'ExplainStmt' in node)
    throw unsupported(`${describeKind(node)} among statements`, { hint: 'Send it to POST /v1/query.' });
  throw unsupported('TransactionStmt' in node ? 'transaction control' : describeKind(node), {
    hint: 'TransactionStmt' in node ? 'The statements of one request are already one atomic commit.' : undefined,
  });
}
