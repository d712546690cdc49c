import { LRUCache } from 'lru-cache';
import { toDays } from '../calendar.js';
import { quoted, sqlError, unsupported } from '../errors.js';
import { ABBREVIATIONS } from './abbreviations.js';
import { IanaZone } from './iana-zone.js';
import { FixedZone, type Zone } from './zone.js';

const MAX_NAME_LENGTH = 255;

/** `Intl` also knows names that the IANA database does not. */
const NOT_IANA = /^(?!prc|roc|rok)[a-z]{3}$|^systemv\/|^us\/pacific-new$|^canada\/east-saskatchewan$/;
const POSIX = /^(?:<[^>]*>|[^\d,+<-][^\d,+-]*|)([+-]?)(\d+)(?::(\d+)(?::(\d+))?)?([^\d,:+-].*)?$/s;

const MOSCOW_AT_FOUR = [toDays(2011, 3, 27) * 86_400 - 3600, toDays(2014, 10, 26) * 86_400 - 7200];

/** Moscow's standard time, which was four hours ahead for some years and otherwise three. */
const MSK: Zone = {
  isFixed: false,
  offsetAt: (instant) => (instant >= MOSCOW_AT_FOUR[0] && instant < MOSCOW_AT_FOUR[1] ? 4 : 3) * 3600,
  offsetOfLocal: (local) => MSK.offsetAt(local - regionNamed('msk').offsetOfLocal(local)),
};

const zones = new LRUCache<string, Zone>({ max: 1000 });

function ianaZone(name: string): Zone | undefined {
  if (!/^[a-z][\w+/-]*$/.test(name) || NOT_IANA.test(name)) return undefined;
  try {
    return new IanaZone(name);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** In a POSIX zone such as `UTC+3` or `-05:30`, a positive offset lies west of Greenwich. */
function posixZone(name: string): Zone | undefined {
  const parts: (string | undefined)[] | null = POSIX.exec(name);
  if (!parts) return undefined;
  const [hours, minutes, seconds] = parts.slice(2, 5).map((part) => Number(part ?? 0));
  if (hours > 167 || minutes > 59 || seconds > 60) return undefined;
  if (parts[5]) throw unsupported(`a POSIX time zone with daylight-saving time, such as ${quoted(name)},`);
  return new FixedZone(((parts[1] === '-' ? 1 : -1) * ((hours * 60 + minutes) * 60 + seconds)) | 0);
}

function createZone(name: string): Zone | undefined {
  if (name === 'msk') return MSK;
  const meaning = ABBREVIATIONS.get(name);
  if (meaning === undefined) return ianaZone(name) ?? posixZone(name);
  return typeof meaning === 'number' ? new FixedZone(meaning * 60) : zoneNamed(meaning);
}

export function isAbbreviation(word: string): boolean {
  return word === 'msk' || ABBREVIATIONS.has(word);
}

/** By abbreviation, IANA name or POSIX offset, in any case. */
export function findZone(written: string): Zone | undefined {
  if (written.length > MAX_NAME_LENGTH) return undefined;
  const name = written.toLowerCase();
  let zone = zones.get(name);
  if (!zone) zones.set(name, (zone = createZone(name)));
  return zone;
}

export function zoneNamed(name: string): Zone {
  const zone = findZone(name);
  if (!zone) throw sqlError('invalid_parameter_value', `time zone ${quoted(name)} not recognized`);
  return zone;
}

/** Takes an abbreviation whose meaning has changed for the whole history of its region, summer time included. */
export function regionNamed(name: string): Zone {
  const zone = zoneNamed(name);
  return zone === MSK ? zoneNamed('europe/moscow') : zone;
}
