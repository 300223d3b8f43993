/** CPython's hash table for a set of integers. Its order shows in `union`, `difference` and the like. */

const LINEAR_PROBES = 9;
const REMOVED = 'removed';

export class IntegerSet {
  #slots: (number | typeof REMOVED | undefined)[] = Array.from({ length: 8 });
  #filled = 0;
  size = 0;

  constructor(members: readonly number[] = []) {
    for (const member of members) this.add(member);
  }

  members(): number[] {
    return this.#slots.filter((slot) => typeof slot === 'number');
  }

  /** The member's slot, or the free one that it would take. */
  #find(member: number): number {
    const mask = this.#slots.length - 1;
    let perturb = BigInt.asUintN(64, BigInt(member === -1 ? -2 : member));
    let start = Number(perturb & BigInt(mask));
    let reusable: number | undefined;
    for (;;) {
      for (let slot = start; slot <= (start + LINEAR_PROBES <= mask ? start + LINEAR_PROBES : start); slot++) {
        if (this.#slots[slot] === member) return slot;
        if (this.#slots[slot] === undefined) return reusable ?? slot;
        if (this.#slots[slot] === REMOVED) reusable = slot;
      }
      perturb >>= 5n;
      start = Number((BigInt(start * 5 + 1) + perturb) & BigInt(mask));
    }
  }

  #isCrowded(extra: number): boolean {
    return (this.#filled + extra) * 5 >= (this.#slots.length - 1) * 3;
  }

  #resize(least: number): void {
    const members = this.members();
    this.#slots = Array.from({ length: Math.max(8, 2 ** (Math.floor(Math.log2(least)) + 1)) });
    this.#filled = members.length;
    for (const member of members) this.#slots[this.#find(member)] = member;
  }

  has(member: number): boolean {
    return this.#slots[this.#find(member)] === member;
  }

  add(member: number): void {
    const slot = this.#find(member);
    if (this.#slots[slot] === member) return;
    if (this.#slots[slot] === undefined) this.#filled++;
    this.#slots[slot] = member;
    this.size++;
    if (this.#isCrowded(0)) this.#resize(this.size * (this.size > 50_000 ? 2 : 4));
  }

  remove(member: number): void {
    if (!this.has(member)) return;
    this.#slots[this.#find(member)] = REMOVED;
    this.size--;
  }

  merge(other: IntegerSet): this {
    if (other.size > 0 && this.#isCrowded(other.size)) this.#resize((this.size + other.size) * 2);
    if (this.#filled === 0 && this.#slots.length === other.#slots.length) {
      this.#slots = [...other.#slots];
      this.#filled = this.size = other.size;
    } else {
      for (const member of other.members()) this.add(member);
    }
    return this;
  }
}

export type SetOperation = 'union' | 'intersect' | 'difference' | 'symmetric_difference';

export function combineIntegers(
  operation: SetOperation,
  first: readonly number[],
  second: readonly number[],
): number[] {
  const [left, right] = [new IntegerSet(first), new IntegerSet(second)];
  if (operation === 'union') return new IntegerSet().merge(left).merge(right).members();
  if (operation === 'intersect') {
    const [smaller, larger] = right.size > left.size ? [left, right] : [right, left];
    return new IntegerSet(smaller.members().filter((member) => larger.has(member))).members();
  }
  if (operation === 'difference' && left.size >> 2 <= right.size) {
    return new IntegerSet(left.members().filter((member) => !right.has(member))).members();
  }
  const [copied, walked] = operation === 'difference' ? [left, right] : [right, left];
  const result = new IntegerSet().merge(copied);
  for (const member of walked.members()) {
    if (result.has(member) || operation === 'difference') result.remove(member);
    else result.add(member);
  }
  return result.members();
}
