import { format, resolveConfig } from 'prettier';
import type { FunctionGroup } from '../src/functions/function-group.js';
import { GROUPS } from '../src/functions/registry.js';
import type { Signature } from '../src/functions/signature.js';
import { COLUMN_TYPES } from '../src/types/sql-type.js';

export const REFERENCE_PAGE = new URL('../docs/functions.md', import.meta.url);

const INTRODUCTION = `# Functions and operators

\`npm run docs\` writes this page from the records in \`src/functions\`. [sql.md](sql.md) lists what differs from PostgreSQL.

Among the arguments, \`/\` separates alternatives, brackets mark what is optional, and \`...\` any number more. \`int\` is any
of smallint, integer and bigint, \`float\` is real or double precision, and \`number\` is any of those or numeric.`;

const FAMILIES: readonly [name: string, members: readonly string[]][] = [
  ['number', ['smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision']],
  ['int', ['smallint', 'integer', 'bigint']],
  ['float', ['real', 'double precision']],
];

/** For each argument, the types that it may have. */
type Shape = string[][];

/** Internal functions have a space or a capital in their names. */
function publicRecords({ scalars = [], aggregates = [], sets = [], windows = [] }: FunctionGroup): Signature[] {
  const records = [...scalars.filter(({ missingFeature }) => !missingFeature), ...aggregates, ...sets, ...windows];
  return records.filter(({ name }) => !/[ A-Z]/.test(name));
}

function describeTypes(types: readonly string[]): string {
  if (types.length > COLUMN_TYPES.length / 3) return 'any';
  let names = types;
  for (const [family, members] of FAMILIES) {
    if (members.every((type) => names.includes(type)))
      names = [family, ...names.filter((type) => !members.includes(type))];
  }
  return names.join('/');
}

/** Joins the shapes that differ only at one position. */
function joinAt(shapes: readonly Shape[], position: number): Shape[] {
  const joined = new Map<string, Shape>();
  for (const shape of shapes) {
    const key = JSON.stringify(shape.map((types, at) => (at === position ? null : types)));
    const earlier = joined.get(key);
    joined.set(
      key,
      shape.map((types, at) => [...new Set([...(earlier?.[at] ?? []), ...types])]),
    );
  }
  return [...joined.values()];
}

function describeArguments(overloads: readonly Signature[]): string {
  const lists = overloads.map(({ args, generic, variadic }) => {
    const types: readonly string[] = generic?.args ?? args;
    return variadic ? [...types.slice(0, -1), `${variadic.through ? 'any' : types[types.length - 1]}...`] : types;
  });
  const isUniform = (types: readonly string[]) => types.length === 2 && types[0] === types[1];
  const uniform = [...new Set(lists.filter(isUniform).map(([type]) => type))];
  const folds = uniform.length > 2;
  let shapes = lists.filter((types) => !folds || !isUniform(types)).map((types) => types.map((type) => [type]));
  for (let position = Math.max(...lists.map(({ length }) => length)); position >= 0; position--)
    shapes = joinAt(shapes, position);
  const forms: string[] = folds ? [`${describeTypes(uniform)}, the same`] : [];
  const plain: string[] = [...forms];
  for (const shape of shapes.toSorted((a, b) => a.length - b.length)) {
    const types = shape.map(describeTypes);
    const shorter = types.length > 1 ? plain.indexOf(types.slice(0, -1).join(', ')) : -1;
    const at = shorter < 0 ? forms.length : shorter;
    forms[at] = shorter < 0 ? types.join(', ') : `${forms[at]} [, ${types[types.length - 1]}]`;
    plain[at] = types.join(', ');
  }
  return forms.map((form) => `(${form})`).join(' ');
}

const summariesOf = (overloads: readonly Signature[]) => [
  ...new Set(overloads.flatMap(({ summary }) => summary ?? [])),
];

/** A row for each name in each group. Overloads that have no summary in their own group join the name's last row. */
function rows(): { title: string; name: string; overloads: Signature[] }[] {
  const all = GROUPS.flatMap((group) => {
    const records = publicRecords(group);
    const names = new Set(records.map(({ name }) => name));
    return [...names].map((name) => ({
      title: group.title,
      name,
      overloads: records.filter((record) => record.name === name),
    }));
  });
  const described = all.filter(({ overloads }) => summariesOf(overloads).length > 0);
  for (const { name, overloads } of all.filter((row) => !described.includes(row))) {
    const home = described.findLast((row) => row.name === name);
    if (!home) throw new Error(`the function ${name} has no summary`);
    home.overloads.push(...overloads);
  }
  return described;
}

/** The text of the page. Throws if a public function has no summary. */
export async function functionReference(): Promise<string> {
  const all = rows();
  const sections = GROUPS.flatMap(({ title }) => {
    const lines = all
      .filter((row) => row.title === title)
      .map(
        ({ name, overloads }) => `- \`${name}\` ${describeArguments(overloads)}: ${summariesOf(overloads).join(' ')}`,
      );
    return lines.length > 0 ? [`## ${title}`, lines.join('\n')] : [];
  });
  return format([INTRODUCTION, ...sections].join('\n\n'), {
    ...(await resolveConfig(REFERENCE_PAGE)),
    parser: 'markdown',
  });
}
