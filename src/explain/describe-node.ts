import { conjuncts, isTrue } from '../expressions/expression.js';
import type { AccumulatorKind } from '../functions/accumulators/accumulator.js';
import type {
  AggregateNode,
  IndexJoinNode,
  IndexScanNode,
  JoinNode,
  KeyedCall,
  MergeJoinNode,
  NodeId,
  PlanNode,
  ScanNode,
  SortNode,
  StreamAggregateNode,
  WindowNode,
} from '../plan/physical.js';
import type { FrameBound } from '../plan/window.js';
import type { SortKey } from '../vector/sort.js';
import { scanBoundText } from './bound-text.js';
import { expressionText, identifier } from './expression-text.js';
import { keySearchText } from './index-text.js';

type Names = readonly string[];

/** Shown under an operator's line. An empty or undefined one is left out. */
export type Properties = Readonly<Record<string, string | number | Names | undefined>>;

export interface Description {
  /** The operator's kind, unless given. */
  readonly title?: string;
  /** What the title says, as fields for JSON. */
  readonly fields?: Readonly<Record<string, string>>;
  readonly properties?: Properties;
  /** Whether it reads all its input before it gives a row. */
  readonly isBreaker?: boolean;
  /** How those above it refer to its columns. */
  readonly columns: Names;
}

/** The names that a physical plan does not hold. */
export interface Naming {
  /** The node's name in the query, and those of the columns that it makes, where the query gave it one. */
  source(node: PlanNode): {
    readonly alias?: string;
    readonly columns: readonly (string | undefined)[];
    readonly partitions?: string;
  };
  /** A spool or recursion that was described earlier. */
  spool(id: NodeId): { readonly name: string; readonly columns: Names };
  spoolName(id: NodeId): string;
}

function pick(names: Names, positions: readonly number[]): string[] {
  return positions.map((position) => names[position]);
}

function sortKeys(keys: readonly SortKey[], names: Names): string[] {
  return keys.map(({ column, descending, nullsFirst }) => {
    const nulls = nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return `${names[column]}${descending ? ' DESC' : ''}${nulls}`;
  });
}

function aggregateText(kind: AccumulatorKind, argument = '*'): string {
  return `${kind.endsWith(' sum') ? 'sum' : kind.replaceAll(' ', '_')}(${argument})`;
}

/** How a node's title ends, and its fields, if it reads a table. */
function tableText(table: string, alias = table, index?: { readonly name: string }) {
  const using = index ? ` using ${identifier(index.name)}` : '';
  return {
    text: `on ${identifier(table)}${alias === table ? '' : ` ${identifier(alias)}`}${using}`,
    fields: { 'Relation Name': table, Alias: alias, ...(index && { 'Index Name': index.name }) },
  };
}

const CUTS = { first: 'first level', second: 'second level', leaves: 'both levels' };

function describeScan(node: ScanNode | IndexScanNode, naming: Naming): Description {
  const { kind, search } = node;
  const { alias, columns, partitions } = naming.source(node);
  const { text, fields } = tableText(node.table, alias, search?.index);
  return {
    title: `${kind} ${text}`,
    fields,
    properties: {
      'Scan Direction': node.backward ? 'Backward' : kind === 'IndexScan' ? 'Forward' : undefined,
      'Index Cond': search && keySearchText(search, columns as Names),
      Partitions: partitions,
      'Divided By': kind === 'Scan' ? node.cut && CUTS[node.cut] : undefined,
      'Segment Filter': node.bounds.map((bound) => scanBoundText(bound, columns)),
    },
    columns: pick(columns as Names, node.columns),
  };
}

function joinTypeField({ type }: JoinNode | MergeJoinNode | IndexJoinNode) {
  return { 'Join Type': type[0].toUpperCase() + type.slice(1) };
}

function describeIndexJoin(node: IndexJoinNode, left: Names, naming: Naming): Description {
  const { index, keys } = node.lookup;
  const { alias, columns } = naming.source(node);
  const { text, fields } = tableText(node.table, alias, index);
  const names = [...left, ...pick(columns as Names, node.columns)];
  const sought = keys.map(
    ({ value, nullSafe }, at) =>
      `${(columns as Names)[index.keys[at].column]} ${nullSafe ? 'IS NOT DISTINCT FROM' : '='} ${left[value]}`,
  );
  const condition = conjuncts(node.condition)
    .map((part) => expressionText(part, names))
    .join(' AND ');
  return {
    title: `IndexJoin (${node.type}) ${text}`,
    fields: { ...joinTypeField(node), ...fields },
    properties: { 'Index Cond': sought.join(' AND '), 'Join Filter': condition },
    columns: pick([...names, `matched(${condition})`], node.output),
  };
}

function describeSort({ keys, top, groups, output }: SortNode, input: Names): Description {
  const names = sortKeys(keys, input);
  const keyCount = groups?.keyCount ?? 0;
  return {
    properties: {
      'Group Key': names.slice(0, keyCount),
      'Sort Key': names.slice(keyCount),
      [groups?.withTies ? 'Top With Ties' : 'Top']: top,
    },
    isBreaker: true,
    columns: pick(input, output),
  };
}

function describeAggregate(node: AggregateNode | StreamAggregateNode, input: Names): Description {
  const { keyCount, aggregates } = node;
  const ascending = node.kind === 'StreamAggregate' ? input[node.ascendingKey] : undefined;
  const keys = input.slice(0, keyCount);
  const calls = aggregates.map(({ kind, column }) => aggregateText(kind, column === null ? undefined : input[column]));
  return {
    properties: { 'Group Key': keys, 'Presorted Key': ascending, Aggregates: calls },
    isBreaker: ascending === undefined,
    columns: [...keys, ...calls],
  };
}

function describeJoin(node: JoinNode | MergeJoinNode, left: Names, right: Names): Description {
  const { kind, type, condition, output, inputs } = node;
  const names = [...left, ...right];
  const merged = kind === 'MergeJoin' ? [`${left[node.keys[0]]} = ${right[node.keys[1]]}`] : [];
  const parts = [...merged, ...conjuncts(condition).map((part) => expressionText(part, names))];
  const keyCount = inputs[0].kind === 'Partition' ? inputs[0].keys.length : merged.length;
  return {
    title: `${kind} (${type})`,
    fields: joinTypeField(node),
    properties: {
      [kind === 'MergeJoin' ? 'Merge Cond' : 'Hash Cond']: parts.slice(0, keyCount).join(' AND '),
      'Join Filter': parts.slice(keyCount).join(' AND '),
      'Sifts Scan By': node.kind === 'HashJoin' ? node.sieves.map(({ key }) => parts[key]) : [],
    },
    columns: pick([...names, `matched(${parts.join(' AND ')})`], output),
  };
}

function boundText(bound: FrameBound, side: 'PRECEDING' | 'FOLLOWING', names: Names): string {
  if (bound.kind === 'range') return `VALUE ${expressionText(bound.limit, names)}`;
  if (!('offset' in bound)) return bound.kind === 'partition' ? `UNBOUNDED ${side}` : 'CURRENT GROUP';
  const offset = expressionText(bound.offset, names);
  if (offset === '0' || offset === '-0') return bound.kind === 'rows' ? 'CURRENT ROW' : 'CURRENT GROUP';
  return `${offset.replace(/^-/, '')} ${bound.kind.toUpperCase()} ${offset.startsWith('-') ? 'PRECEDING' : 'FOLLOWING'}`;
}

function overText(call: KeyedCall, keys: readonly SortKey[], names: Names): string {
  const clause = (words: string, some: readonly SortKey[]) =>
    some.length > 0 ? [`${words} ${sortKeys(some, names).join(', ')}`] : [];
  const parts = [
    ...clause('PARTITION BY', keys.slice(0, call.partitionKeys)),
    ...clause('ORDER BY', keys.slice(call.partitionKeys, call.peerKeys)),
  ];
  if ('frame' in call) {
    const { start, end, exclude } = call.frame;
    const isDefault =
      start.kind === 'partition' &&
      (end.kind === 'peers' || (end.kind === 'partition' && call.peerKeys === call.partitionKeys));
    if (!isDefault)
      parts.push(`BETWEEN ${boundText(start, 'PRECEDING', names)} AND ${boundText(end, 'FOLLOWING', names)}`);
    if (exclude) parts.push(`EXCLUDE ${exclude.toUpperCase()}`);
  }
  return `OVER (${parts.join(' ')})`;
}

function describeWindow({ calls, keys, output }: WindowNode, input: Names): Description {
  const texts = calls.map((call) => {
    const args = call.args.map((arg) => expressionText(arg, input));
    return call.name === 'aggregate' ? aggregateText(call.kind, args.at(0)) : `${call.name}(${args.join(', ')})`;
  });
  return {
    properties: { Functions: calls.map((call, at) => `${texts[at]} ${overText(call, keys, input)}`) },
    isBreaker: true,
    columns: pick([...input, ...texts], output),
  };
}

/** What EXPLAIN says of a node, given the columns of each of its inputs. */
export function describeNode(node: PlanNode, inputs: readonly Names[], naming: Naming): Description {
  const [input] = inputs;
  switch (node.kind) {
    case 'Scan':
    case 'IndexScan':
      return describeScan(node, naming);
    case 'IndexJoin':
      return describeIndexJoin(node, input, naming);
    case 'Values': {
      const { alias, columns } = naming.source(node);
      return {
        title: alias && `Values ${identifier(alias)}`,
        columns: node.types.map((_, at) => columns[at] ?? `column${at + 1}`),
      };
    }
    case 'Filter':
      return {
        properties: { Filter: isTrue(node.predicate) ? undefined : expressionText(node.predicate, input) },
        columns: pick(input, node.output),
      };
    case 'Project': {
      const columns = node.expressions.map((expression) => expressionText(expression, input));
      return { properties: { Computes: columns.filter((_, at) => node.expressions[at].kind !== 'column') }, columns };
    }
    case 'Limit':
      return { properties: { Offset: node.offset || undefined, Count: node.count ?? undefined }, columns: input };
    case 'Sort':
    case 'TopK':
      return describeSort(node, input);
    case 'Aggregate':
    case 'Distinct':
    case 'StreamAggregate':
      return describeAggregate(node, input);
    case 'Partition':
      return { isBreaker: true, columns: [...input, 'hash'] };
    case 'HashJoin':
    case 'MergeJoin':
      return describeJoin(node, input, inputs[1]);
    case 'Expand': {
      const calls = node.calls.map(({ name, args }) => `${name}(${pick(input, args).join(', ')})`);
      const { columns } = naming.source(node);
      const nameOf = (position: number) => input.at(position) ?? columns[position] ?? calls.join(', ');
      return { properties: { Functions: calls }, columns: node.output.map(nameOf) };
    }
    case 'Window':
      return describeWindow(node, input);
    case 'Append':
    case 'With':
    case 'Partitionwise':
      return { columns: input };
    case 'Spool':
      return { title: `Spool ${naming.spoolName(node.id)}`.trim(), isBreaker: true, columns: input };
    case 'SpoolScan': {
      const spool = naming.spool(node.spool);
      const { alias, columns } = naming.source(node);
      return {
        title: `SpoolScan on ${spool.name}${alias ? ` ${identifier(alias)}` : ''}`,
        columns: node.output.map((position) => columns[position] ?? spool.columns[position]),
      };
    }
    case 'Recursive': {
      const { columns } = naming.source(node);
      return { title: `Recursive ${naming.spoolName(node.id)}`, columns: input.map((name, at) => columns[at] ?? name) };
    }
  }
}
