import type { Decimal } from '../../../types/decimal.js';
import type { ScalarFunction } from '../../scalar-function.js';
import { dateByTemplate, timestampByTemplate } from './read.js';
import { intervalToChar, timestampToChar } from './write.js';

const TO_CHAR = {
  name: 'to_char',
  returns: 'text',
  nulls: 'result',
  summary: 'Writes a date, time or interval in a format such as `YYYY-MM-DD HH24:MI`.',
} as const;

export const TEMPLATES: readonly ScalarFunction[] = [
  {
    ...TO_CHAR,
    args: ['timestamp', 'text'],
    body: (value: Decimal, format: string) => timestampToChar(value, format, ''),
  },
  {
    ...TO_CHAR,
    args: ['timestamptz', 'text'],
    body: (value: Decimal, format: string) => timestampToChar(value, format, 'UTC'),
  },
  { ...TO_CHAR, args: ['interval', 'text'], body: intervalToChar },
  {
    name: 'to_date',
    args: ['text', 'text'],
    returns: 'date',
    summary: 'Reads a date in a format such as `DD Mon YYYY`.',
    body: dateByTemplate,
  },
  {
    name: 'to_timestamp',
    args: ['text', 'text'],
    returns: 'timestamptz',
    summary: 'Reads a timestamp in a format such as `DD/MM/YYYY HH24:MI`.',
    body: timestampByTemplate,
  },
];
