import type { TypeName } from '../../types/sql-type.js';
import type { DateOrder } from '../incoming-file.js';
import { preferredType } from '../infer-type.js';
import type { DecimalMark } from './spellings.js';
import type { Conventions, Survey } from './survey.js';

/** How to read the cells of a column that are not plain. What is absent is not known, and a cell that needs it fails. */
export interface Respelling {
  readonly mark?: DecimalMark;
  readonly order?: DateOrder;
}

export interface Reading {
  /** Keeps every value. */
  readonly type: TypeName;
  /** Absent if every cell is plain. */
  readonly respelling?: Respelling;
}

/** The choice of which the column shows the first sign. */
function shownBy<Choice extends DecimalMark | DateOrder>({ first }: Survey, choices: readonly Choice[]) {
  const lineOf = (choice: Choice) => first[choice]?.line ?? 0;
  return choices
    .filter(lineOf)
    .sort((a, b) => lineOf(a) - lineOf(b))
    .at(0);
}

/** The choice on which the columns that are not text agree. */
function agreedBy<Choice extends DecimalMark | DateOrder>(surveys: readonly Survey[], choices: readonly Choice[]) {
  const shown = choices.filter((choice) => surveys.some(({ first, point, comma }) => first[choice] && point | comma));
  return shown.length === 1 ? shown[0] : undefined;
}

const MARKS = ['.', ','] as const;
const ORDERS = ['dmy', 'mdy'] as const;

/** Settles each column by the options, or else by its own cells, or else by those of the other columns. */
export function chooseReadings(surveys: readonly Survey[], conventions: Conventions): Reading[] {
  const [fileMark, fileOrder] = [agreedBy(surveys, MARKS), agreedBy(surveys, ORDERS)];
  const markOf = ({ first }: Survey) => {
    if (!first['either ,'] && !first['either .']) return undefined;
    if (first['either ,'] || conventions.hasSemicolons) return fileMark;
    // A cell like "1,2" may be a list, and is too little reason to multiply another column by a thousand.
    return fileMark === ',' ? undefined : '.';
  };
  return surveys.map((survey) => {
    const { first } = survey;
    const mark = conventions.decimal_mark ?? shownBy(survey, MARKS) ?? markOf(survey);
    const order = conventions.date_order ?? shownBy(survey, ORDERS) ?? (first.date && fileOrder);
    const types = first.dmy && first.mdy ? 0 : mark === ',' ? survey.comma : survey.point;
    const isPlain = !first.odd && (!first['either .'] || mark === '.');
    return { type: preferredType(types), respelling: isPlain ? undefined : { mark, order } };
  });
}
