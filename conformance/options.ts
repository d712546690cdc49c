import { InvalidArgumentError } from 'commander';

export function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a positive number.');
}
