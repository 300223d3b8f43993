/** A task's work is a list of steps. Deciding a step only reads and dry-runs, so it may run ahead of its turn. */
import type { Action, Intent } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { Target } from '../target.ts';
import type { Goal } from '../wait/goals.ts';

export interface Write {
  readonly action: Action;
  /** The object that the write should give, where that is known. */
  readonly predicted?: Dict | undefined;
  /** It is known to succeed, so the next write need not wait for its outcome. */
  readonly sure?: boolean | undefined;
  /** A preview that the server could not check. */
  readonly unverified?: boolean | undefined;
  readonly reason?: string | undefined;
  /** Gives the server's reply, or `undefined` if there turned out to be nothing to do. In check mode, the forecast. */
  run(onWarning: (text: string) => void): Promise<Dict | undefined>;
}

export interface Decision {
  /** Absent when the step turns out to mean no object. */
  readonly subject?: { readonly target: Target; readonly intent: Intent; readonly generated?: boolean } | undefined;
  readonly live?: Dict | undefined;
  /** Absent when nothing is to change. */
  readonly write?: Write | undefined;
  /** What to wait for, if the task waits. */
  readonly goal?: Goal | undefined;
  /** Keys for the step's result, such as `method`. */
  readonly report?: Dict | undefined;
  readonly warnings?: readonly string[] | undefined;
  /** An earlier step's write could overturn this decision. */
  readonly provisional?: boolean | undefined;
}

export interface Turn {
  /** Earlier steps may not have been written yet, and a shared snapshot is good enough to read from. */
  readonly early: boolean;
  /** The next step could be written alongside this one, if this one's write is `sure`. */
  readonly overlap: boolean;
}

export interface Step {
  /** Only neighbours of one kind are written side by side. */
  readonly kind: string;
  /** Steps that may mean one object share this, and only the first is decided early. */
  readonly identity: string;
  decide(turn: Turn): Promise<Decision>;
}

/** The object came or went between the decision and the write, so the step is decided again. */
export class Overtaken extends Error {}
