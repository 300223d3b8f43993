/** Mocha loads this first. It turns a thrown `Skip` into a pending test, and ends the run with a list of them. */
import Mocha from 'mocha';
import { running, Skip } from './skips.ts';

const skipped = new Map<string, Set<string>>();
const skippedSuites = new Set<Mocha.Suite | undefined>();

/** fast-check gives what a property threw as the cause of its own error. */
function reasonIn(error: unknown): string | undefined {
  if (error instanceof Skip) return error.reason;
  return error instanceof Error ? reasonIn(error.cause) : undefined;
}

function note(step: Mocha.Runnable, reason: string): void {
  const title =
    step instanceof Mocha.Hook ? `${step.parent.fullTitle()} (all ${step.parent.total()})` : step.fullTitle();
  skipped.set(reason, (skipped.get(reason) ?? new Set()).add(title));
  if (step instanceof Mocha.Hook) skippedSuites.add(step.parent);
}

// Mocha's own `this.skip()` takes no reason, and cannot be called from a helper.
const run: (this: Mocha.Runnable, done: Mocha.Done) => void = Reflect.get(Mocha.Runnable.prototype, 'run');
Mocha.Runnable.prototype.run = function (done) {
  running.step = this;
  run.call(this, (error) => {
    // An `after` hook still runs, and may miss what the `before` hook did not get to make.
    if (this instanceof Mocha.Hook && this.title.startsWith('"after') && skippedSuites.has(this.parent)) return done();
    const reason = reasonIn(error);
    if (reason === undefined) return done(error);
    note(this, reason);
    this.pending = true;
    done();
  });
};

export function mochaGlobalTeardown(): void {
  for (const [reason, titles] of skipped) {
    console.log(`  Skipped, because ${reason}:\n${[...titles].map((title) => `    - ${title}\n`).join('')}`);
  }
}
