import { destination, type Level, type Logger, pino } from 'pino';

/** The errors of JavaScript itself quote the value that they met, which may be a parameter or a cell. */
const QUOTES_VALUES = [TypeError, RangeError, SyntaxError];

/** A cursor's id, which names its folder of spills and its keys in Redis, is as good as a token. */
function withoutCursorIds(text: string): string {
  return text.replace(/(?<=spills\/)[\w-]+|(?<=:\{)[\w-]+(?=\})/g, '...');
}

/** Only named fields, because libraries hang requests and their arguments on errors. */
export function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { message, stack = '', cause, code } = error as NodeJS.ErrnoException;
  const frames = stack.replace(message, '').match(/(?<=^ {4}at ).*/gm);
  return {
    type: error.constructor.name,
    code,
    message: QUOTES_VALUES.some((type) => error instanceof type) ? undefined : withoutCursorIds(message),
    stack: frames,
    cause: cause === undefined ? undefined : describeError(cause),
  };
}

/** One JSON object a line, on standard error. */
export function createLog(level: Level): Logger {
  return pino({ level, serializers: { err: describeError } }, destination(2));
}
