import type * as pg from 'libpg-query';
import { renumbered, unchanged } from '../../plan/attribute.js';
import { fenced, projected, type Query, share } from '../../plan/logical.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Surroundings } from '../clause.js';
import { renamed } from '../from/relations.js';
import { refuse, required, selectOf } from '../parse.js';
import { RecursiveQuery } from './recursion.js';

/** One query of a WITH clause. It is bound once, and all references share its plan. */
class NamedQuery {
  readonly name: string;
  private bound: Query | undefined;
  private recursion: RecursiveQuery | undefined;

  constructor(
    private readonly node: pg.CommonTableExpr,
    private readonly surroundings: () => Surroundings,
  ) {
    this.name = required(node.ctename);
  }

  private named({ plan, columns }: Query): Query {
    const names = renamed(
      columns.map(({ name }) => name),
      { aliasname: this.name, colnames: this.node.aliascolnames },
    );
    return { plan, columns: columns.map((column, at) => ({ ...column, name: names[at] })) };
  }

  bind(): Query {
    if (this.bound) return this.bound;
    refuse({ SEARCH: this.node.search_clause, CYCLE: this.node.cycle_clause });
    const statement = selectOf(this.node.ctequery);
    const surroundings = this.surroundings();
    const recursion = (this.recursion = new RecursiveQuery(this.name, statement));
    const { plan, columns } = surroundings.binding.nested(this.node.location, () =>
      this.named(surroundings.bindSelect(surroundings, statement, { recursion })),
    );
    const rows = this.node.ctematerialized === 'CTEMaterializeAlways' ? fenced(plan) : plan;
    return (this.bound = { plan: share(projected(rows, columns.map(unchanged)), true), columns });
  }

  read(): Query {
    if (this.recursion && !this.bound) return this.named(this.recursion.read());
    const { plan, columns: original } = this.bind();
    const columns = original.map(renumbered);
    return { plan: { ...share(plan), columns }, columns };
  }
}

/** The surroundings of a statement's body. Each query sees those before it, or with RECURSIVE all of them. */
export function bindWith(outside: Surroundings, { ctes = [], recursive }: pg.WithClause): Surroundings {
  const seeing = (count: number): Surroundings => ({
    ...outside,
    namedQuery: (name) =>
      queries.find((query, at) => at < count && query.name === name)?.read() ?? outside.namedQuery(name),
  });
  const queries: NamedQuery[] = ctes.flatMap((node, at) =>
    'CommonTableExpr' in node ? [new NamedQuery(node.CommonTableExpr, () => seeing(recursive ? ctes.length : at))] : [],
  );
  const twice = queries.find(({ name }, at) => queries.findIndex((other) => other.name === name) !== at);
  if (twice) throw sqlError('duplicate_alias', `WITH query name ${quoted(twice.name)} specified more than once`);
  for (const query of queries) query.bind();
  return seeing(queries.length);
}
