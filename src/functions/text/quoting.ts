import { checkTextLength } from '../../types/text.js';

/** The keywords that cannot stand everywhere as a name. */
const KEYWORDS = new Set(
  `all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast
  char character check coalesce collate collation column concurrently constraint create cross current_catalog
  current_date current_role current_schema current_time current_timestamp current_user dec decimal default deferrable
  desc distinct do else end except exists extract false fetch float for foreign freeze from full grant greatest group
  grouping having ilike in initially inner inout int integer intersect interval into is isnull join json json_array
  json_arrayagg json_exists json_object json_objectagg json_query json_scalar json_serialize json_table json_value
  lateral leading least left like limit localtime localtimestamp merge_action national natural nchar none normalize not
  notnull null nullif numeric offset on only or order out outer overlaps overlay placing position precision primary real
  references returning right row select session_user setof similar smallint some substring symmetric system_user table
  tablesample then time timestamp to trailing treat trim true union unique user using values varchar variadic verbose
  when where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
  xmlserialize xmltable`.split(/\s+/),
);

function enclosed(text: string, quote: string): string {
  const result = quote + text.replaceAll(quote, quote + quote) + quote;
  checkTextLength(result.length);
  return result;
}

export function quoteIdentifier(name: string): string {
  return /^[a-z_][a-z\d_]*$/.test(name) && !KEYWORDS.has(name) ? name : enclosed(name, '"');
}

export function quoteLiteral(text: string | null): string {
  if (text === null) return 'NULL';
  return (text.includes('\\') ? 'E' : '') + enclosed(text.replaceAll('\\', '\\\\'), "'");
}
