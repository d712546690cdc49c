import { type TypeName, TYPES } from '../../types/sql-type.js';

// What PostgreSQL has and Dogear lacks. These are refused as unsupported, so that they are not taken for typing errors.

/** Whole names, of which `*` stands for any letters. */
function anyOf(list: string): RegExp {
  return new RegExp(`^(${list.trim().replaceAll('*', '\\w*').split(/\s+/).join('|')})$`);
}

const FUNCTIONS = anyOf(`
  pg_* has_*_privilege txid_* lo_* current_(database|query|schemas?|setting) set_config version format_type
  (col|obj|shobj)_description (next|curr|set|last)val clock_timestamp timeofday date_(add|subtract) timetz
  random random_normal setseed array_(sample|shuffle) uuidv7 uuid_extract_*
  jsonb_path_* jsonb_set_lax jsonb?_(populate|to)_record* xml* xpath* *_to_xml* enum_(first|last|range)
  *to_tsvector *to_tsquery ts_* setweight strip numnode
  (int[48]|num|ts|tstz|date|)(multi)?range range_* (lower|upper)_in[cf] isempty
  point line lseg box path polygon circle area center diameter radius height width npoints
  abbrev broadcast family host hostmask masklen netmask network set_masklen inet_*
  erfc? l?gamma bit_count [gs]et_bit set_byte crc32c? casefold (is_)?normalized? to_ascii unistr unicode_* parse_ident
  (float[48]|int[248]|numeric)_\\w+ bool(and|or)_statefunc money cash_words name oid reg(class|type)
`);

const OPERATORS = /^(@[?@]|@@@|~[<>]=?~|<->|-\|-|[<>]{2}=|&[<>])$/;

/** Of these, only the forms for some types or for some number of arguments are there. */
const FOR_BYTEA = /^(overlay|reverse|[blr]trim|like_escape|!?~~)$/;
const LONGEST: Readonly<Record<string, number | undefined>> = { array_fill: 3, generate_series: 4 };

/** For a call that no function or operator fits. */
export function isLeftOut(name: string, types: readonly TypeName[]): boolean {
  if (name === 'width_bucket') return types.some((type) => TYPES[type].element);
  if (FOR_BYTEA.test(name)) return types.includes('bytea');
  return FUNCTIONS.test(name) || OPERATORS.test(name) || LONGEST[name] === types.length;
}

export const LEFT_OUT_TYPES = anyOf(`
  char name timetz (small|big)?serial\\d? money bit varbit inet cidr macaddr8? xml oid [ctx]id xid8 pg_* jsonpath record
  ts(vector|query) reg(class|type|proc|procedure|oper|operator|role|namespace|config|dictionary|collation) refcursor void
  unknown cstring aclitem (int2|oid)vector (int[48]|num|ts|tstz|date)(multi)?range point line lseg box path polygon circle
  information_schema\\.*
`);
