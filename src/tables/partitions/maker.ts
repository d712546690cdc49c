import type { Bound, Level, Partition, Partitioning, Template } from '../../storage/partitions/definition.js';
import { layoutOf } from '../../storage/partitions/layout.js';
import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { chooseName, kindOf } from '../definitions/names.js';
import type { Draft } from '../draft.js';

/** How a new partition is divided again: by a template, or as another partition is. */
export type Below = Template | { readonly name: string; readonly level: Level };

const LABEL_LENGTH = 40;

function checkPartitionCount(count: number): void {
  if (count <= LIMITS.partitions) return;
  throw limitError('program_limit_exceeded', `a table may have at most ${LIMITS.partitions} partitions`, {
    hint: 'Use wider ranges or hash partitions, or keep the table clustered by the key instead.',
  });
}

/** A part of a name that needs no quotes. */
function plainLabel(label: string): string {
  const words = label
    .toLowerCase()
    .replace(/^-(?=\d)/, 'minus_')
    .replace(/[^a-z0-9]+/g, '_');
  return words.slice(0, LABEL_LENGTH).replace(/^_|_$/g, '') || 'value';
}

/** Gives one table's new partitions their ids, names and second levels. */
export class PartitionMaker {
  private nextId = 1;
  private count = 0;
  private readonly given = new Set<string>();
  private readonly released = new Set<string>();

  constructor(
    private readonly draft: Draft,
    private readonly partitioning: Partitioning | undefined,
    /** Names that are spoken for, though the draft does not have them yet. */
    reserved: readonly string[] = [],
  ) {
    for (const { partition } of partitioning ? layoutOf(partitioning).all : []) {
      this.nextId = Math.max(this.nextId, partition.id + 1);
      this.count++;
    }
    for (const name of reserved) this.given.add(name);
  }

  /** The partitions will be dropped, so their names are free. */
  release(partitions: readonly Partition[]): void {
    for (const { name, level } of partitions) {
      this.released.add(name);
      this.count--;
      this.release(level?.partitions ?? []);
    }
  }

  private isTaken(name: string): boolean {
    if (this.given.has(name)) return true;
    if (this.released.has(name)) return false;
    return (this.partitioning && layoutOf(this.partitioning).byName.has(name)) || !!kindOf(this.draft, name);
  }

  /** `owner_label`, numbered if that is taken. */
  name(owner: string, label: string): string {
    // chooseName would number `t_2024` as `t_20241`, which reads as another bound.
    const numbered = (suffix: string) => chooseName(owner, [], plainLabel(label) + suffix, () => false);
    let name = numbered('');
    for (let number = 2; this.isTaken(name); number++) name = numbered(`_${number}`);
    this.given.add(name);
    return name;
  }

  /** `owner_2024` for a partition `like_2024`. */
  nameLike({ name }: Partition, like: string, owner: string): string {
    return this.name(owner, name.startsWith(`${like}_`) ? name.slice(like.length + 1) : name);
  }

  partition(name: string, bound: Bound, below?: Below): Partition {
    checkPartitionCount(++this.count);
    this.given.add(name);
    const id = this.nextId++;
    if (!below) return { id, name, bound };
    if ('method' in below) return { id, name, bound, level: this.level(name, below) };
    const partitions = below.level.partitions.map((each) =>
      this.partition(this.nameLike(each, below.name, name), each.bound),
    );
    return { id, name, bound, level: { ...below.level, partitions } };
  }

  /** A level of `owner`, with its hash partitions if it has a count of them. */
  level(owner: string, { count = 0, ...level }: Template, below?: Below): Level {
    checkPartitionCount(count);
    const partitions = Array.from({ length: count }, (_, remainder) =>
      this.partition(this.name(owner, `p${remainder}`), { kind: 'hash', modulus: count, remainder }, below),
    );
    return { ...level, partitions };
  }
}
