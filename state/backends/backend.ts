export type Slot = 'state' | 'lock';

export interface Stored {
  readonly text: string;
  readonly version: string;
}

export interface Journal {
  /** Past this many lines, writing the whole state again is the cheaper way. */
  readonly mostLines: number;
  /** As `write`. */
  append(text: string, expected: string): Promise<string | undefined>;
}

/** A place with two slots, each written only by compare-and-swap. */
export interface Backend {
  readonly location: string;
  readonly isRemote: boolean;
  /** For a state inside a cluster: the namespace that must outlive every deletion. */
  readonly home?: () => Promise<{ readonly cluster: string; readonly namespace: string }>;
  /** `undefined` only when the slot is certainly empty. */
  read(slot: Slot): Promise<Stored | undefined>;
  /** Gives the new version, or `undefined` if the slot was not at `expected` (empty, when that is `undefined`). */
  write(slot: Slot, text: string, expected: string | undefined): Promise<string | undefined>;
  /** Where the end of the state's text can be added to for less than writing it all. A `write` replaces it all. */
  readonly journal?: Journal | undefined;
  removeLock(): Promise<void>;
}

/** A write whose answer was lost looks like a conflict when it is repeated, so a conflict is checked by reading. */
export async function swap(
  backend: Backend,
  slot: Slot,
  text: string,
  expected: string | undefined,
): Promise<string | undefined> {
  const version = await backend.write(slot, text, expected);
  if (version !== undefined) return version;
  const found = await backend.read(slot);
  return found?.text === text ? found.version : undefined;
}
