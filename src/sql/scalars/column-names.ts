import type { Node, SubLink } from 'libpg-query';
import { namesOf } from '../parse.js';

/** A `weak` name, from a type or from CASE, gives way to that of an enclosing cast. */
function figure(node: Node | undefined): { name: string; weak?: true } | undefined {
  const last = (names: Node[] | undefined) => namesOf(names).at(-1) ?? '';
  const unlessWeak = (inner: Node | undefined, name: string) => {
    const found = figure(inner);
    return found && !found.weak ? found : { name, weak: true as const };
  };
  if (!node) return undefined;
  if ('ColumnRef' in node) return { name: last(node.ColumnRef.fields) };
  if ('FuncCall' in node) return { name: last(node.FuncCall.funcname) };
  if ('TypeCast' in node) return unlessWeak(node.TypeCast.arg, last(node.TypeCast.typeName?.names));
  if ('CaseExpr' in node) return unlessWeak(node.CaseExpr.defresult, 'case');
  if ('CollateClause' in node) return figure(node.CollateClause.arg);
  if ('SubLink' in node) return subqueryName(node.SubLink);
  if ('MinMaxExpr' in node) return { name: node.MinMaxExpr.op === 'IS_LEAST' ? 'least' : 'greatest' };
  if ('GroupingFunc' in node) return { name: 'grouping' };
  if ('A_ArrayExpr' in node) return { name: 'array' };
  if ('A_Indirection' in node) return figure(node.A_Indirection.arg);
  if ('CoalesceExpr' in node) return { name: 'coalesce' };
  if ('A_Expr' in node && node.A_Expr.kind === 'AEXPR_NULLIF') return { name: 'nullif' };
  if ('SQLValueFunction' in node)
    return { name: (node.SQLValueFunction.op ?? '').replace(/^SVFOP_|_N$/g, '').toLowerCase() };
  return undefined;
}

/** The name of each scalar subquery's column, which only binding it reveals. */
export const subqueryColumns = new WeakMap<SubLink, string>();

function subqueryName(link: SubLink): { name: string } | undefined {
  if (link.subLinkType === 'EXISTS_SUBLINK') return { name: 'exists' };
  const name = link.subLinkType === 'ARRAY_SUBLINK' ? 'array' : subqueryColumns.get(link);
  return name === undefined ? undefined : { name };
}

/** The name that PostgreSQL gives a result column with no alias. */
export function defaultColumnName(node: Node): string {
  return figure(node)?.name ?? '?column?';
}
