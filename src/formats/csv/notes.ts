import { quoted } from '../../types/errors.js';
import { type SqlType, TYPES } from '../../types/sql-type.js';
import { allowsDouble } from '../infer-type.js';
import { isRespelled, nullAdvice, respell } from './read-column.js';
import type { Reading } from './readings.js';
import type { Tally } from './split-cells.js';
import type { Example, Survey } from './survey.js';

export function counted({ count, line }: Tally, thing: string): string {
  return count === 1 ? `1 ${thing} (line ${line})` : `${count} ${thing}s (the first on line ${line})`;
}

function cited({ text, line }: Example): string {
  return `${quoted(text)} on line ${line}`;
}

const AMOUNT = /^[-(]?\p{Sc}\s?-?[\d.,]+\)?$|^-?[\d.,]+\s?\p{Sc}$/u;
const MEASURE = /^-?[\d.,]+(\s?%|\s\p{L}{1,3})$/u;

/** Why a column of numbers or dates was kept as text. */
function reasonForText(name: string, { first, typed, untyped }: Survey): string | undefined {
  if (first.text && AMOUNT.test(first.text.text))
    return `it has ${cited(first.text)}; give types=${name}:numeric to load the amounts without their signs`;
  if (first.text && MEASURE.test(first.text.text)) return `it has units, as in ${cited(first.text)}`;
  if (typed <= untyped) return undefined;
  if (first.text?.text === '') return `it has ${cited(first.text)}; types= can name a type in which that is NULL`;
  if (first.text) return [`it has ${cited(first.text)}`, nullAdvice(first.text.text) ?? []].flat().join('; ');
  const [one, other] = first.dmy && first.mdy ? [first.dmy, first.mdy] : [first['.'], first[',']];
  return one && other ? `it has both ${cited(one)} and ${cited(other)}` : 'its values are of several types';
}

/** What a type of numbers that the file did not choose does not keep. */
function lossIn({ first, point, comma }: Survey, found: Reading['type'], { name }: SqlType): string | undefined {
  if (TYPES[name].category !== 'number') return undefined;
  if (first.text && /^(0\d|\+)/.test(first.text.text)) return `${cited(first.text)} lost its leading zeros or sign`;
  const isRounded = name === 'double precision' && TYPES[found].category === 'number' && !allowsDouble(point | comma);
  return isRounded ? 'numbers of more than 15 digits were rounded' : undefined;
}

/** What a user should know of how a column was read. */
export function columnNotes(name: string, survey: Survey, reading: Reading, type: SqlType, isChosen: boolean) {
  const column = `column ${quoted(name)}`;
  const reason = type.name === 'text' && !isChosen && reasonForText(name, survey);
  if (reason) return [`${column} is text because ${reason}`];
  const { respelling } = reading;
  const loss = lossIn(survey, reading.type, type);
  const notes = loss ? [`${column} is ${type.name}, so ${loss}`] : [];
  if (!respelling || !isRespelled(type)) return notes;

  const { first, nullWords } = survey;
  if (nullWords) notes.push(`in ${column}, ${counted(nullWords, 'cell')} said NULL or \\N, and became NULL`);
  const example =
    TYPES[type.name].category === 'number' ? (first.number ?? first['either .'] ?? first.text) : first.date;
  const plain = example && respell(example.text, type, respelling);
  if (example && typeof plain === 'string' && plain !== example.text)
    notes.push(`in ${column}, ${cited(example)} was read as ${plain}, and the others likewise`);
  return notes;
}
