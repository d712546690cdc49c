import { type DogearError, sqlError } from '../../types/errors.js';
import { jsonKind } from '../../types/json-text.js';

/** Most functions exist for both types, under names that start with the type's. */
export const FLAVORS = ['json', 'jsonb'] as const;
export type Flavor = (typeof FLAVORS)[number];

export function wrongKind(action: string, json: string): DogearError {
  return sqlError('invalid_parameter_value', `cannot ${action} a JSON ${jsonKind(json)}`);
}

export function isContainer(json: string): boolean {
  const kind = jsonKind(json);
  return kind === 'array' || kind === 'object';
}
