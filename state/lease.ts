/** The lock on a state. It is a lease: it lasts only while its holder renews it. */
import { uptime } from '../module_utils/clock.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { type Backend, swap } from './backends/backend.ts';
import {
  describeHolder,
  type Holder,
  LEASE_SECONDS,
  livenessOf,
  newHolder,
  parseHolder,
  RENEWALS_PER_LEASE,
} from './lease-holder.ts';

const RENEWAL_MS = (LEASE_SECONDS * 1000) / RENEWALS_PER_LEASE;
/** A burst of writes shares one look at a lock that is across a network. */
const REMOTE_CHECK_MS = 100;

const renewedText = (holder: Holder): string => `${JSON.stringify({ ...holder, renewed: new Date().toISOString() })}\n`;

export class Lease {
  readonly #backend: Backend;
  readonly #holder: Holder;
  readonly #timer: NodeJS.Timeout;
  #renewing: Promise<void> | undefined;
  #checkedAt = uptime();
  #lost = false;

  private constructor(backend: Backend, holder: Holder) {
    this.#backend = backend;
    this.#holder = holder;
    this.#timer = setInterval(() => {
      // After a failure the next renewal tries again, and `verify` stops any write in between.
      this.#renewing ??= this.#renew()
        .catch(() => {})
        .finally(() => (this.#renewing = undefined));
    }, RENEWAL_MS).unref();
  }

  /** Takes over from a holder that has died, and refuses any other. */
  static async take(backend: Backend, operation: string, context: RunContext): Promise<Lease> {
    const holder = newHolder(operation, context.env);
    const write = (expected?: string): Promise<string | undefined> =>
      swap(backend, 'lock', renewedText(holder), expected);
    if ((await write()) !== undefined) return new Lease(backend, holder);
    const lock = await backend.read('lock');
    const liveness = lock ? await livenessOf(lock, backend, context) : 'gone';
    // While it was watched, the lock may have been released.
    if (liveness === 'gone' && ((await write(lock?.version)) ?? (await write())) !== undefined) {
      if (lock) context.warn(`Took over the lock of ${describeHolder(lock)}, which is no longer running.`);
      return new Lease(backend, holder);
    }
    const other = describeHolder((await backend.read('lock')) ?? lock);
    throw new RunbookError(`The state ${backend.location} is locked by ${other}`, {
      hint:
        liveness === 'unknown'
          ? 'Wait for that run. If it has died, remove the lock with `runbook state unlock`.'
          : 'That run is still going. Wait for it, or stop it.',
    });
  }

  /** Throws once the lock has been removed or taken over. */
  async verify(): Promise<void> {
    const isFresh = this.#backend.isRemote && uptime() - this.#checkedAt < REMOTE_CHECK_MS;
    if (!this.#lost && !isFresh) await this.#ownVersion();
    if (this.#lost) {
      throw new RunbookError(`The lock on the state ${this.#backend.location} was removed during this run`, {
        hint: 'Another run may have taken it over, so this one writes nothing more. Run it again.',
      });
    }
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewing;
    if ((await this.#ownVersion()) !== undefined) await this.#backend.removeLock();
  }

  async #ownVersion(): Promise<string | undefined> {
    const lock = await this.#backend.read('lock');
    this.#lost ||= parseHolder(lock).id !== this.#holder.id;
    this.#checkedAt = uptime();
    return this.#lost ? undefined : lock?.version;
  }

  async #renew(): Promise<void> {
    const version = await this.#ownVersion();
    if (version !== undefined) await this.#backend.write('lock', renewedText(this.#holder), version);
  }
}

/** For `state unlock`. Gives whose lock it was, or `undefined` if there was none. */
export async function breakLock(backend: Backend, force: boolean, context: RunContext): Promise<string | undefined> {
  const lock = await backend.read('lock');
  if (!lock) return undefined;
  if (!force && (await livenessOf(lock, backend, context)) === 'alive') {
    throw new RunbookError(
      `The state ${backend.location} is locked by ${describeHolder(lock)}, which is still running`,
      {
        hint: 'Wait for it, or stop it. With --force the lock is removed, and that run fails at its next write.',
      },
    );
  }
  await backend.removeLock();
  return describeHolder(lock);
}
