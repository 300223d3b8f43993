/** The one way to leave a test out. `report-skips.ts` lists such tests at the end, and CI refuses them. */
import { findProgram } from '../../module_utils/process.ts';

export class Skip extends Error {
  /** Apart from the message, which a helper may add to. */
  readonly reason: string;

  constructor(reason: string) {
    super(reason);
    this.reason = reason;
  }
}

/** Skips the test that is running, from any depth of helpers. In a `before` hook it skips the whole suite. */
export function skip(reason: string): never {
  throw new Skip(reason);
}

/** The path of a program on PATH or in an sbin folder, which a user's PATH often lacks. */
export function needProgram(name: string): string {
  return findProgram(name, { PATH: `${process.env.PATH}:/usr/sbin:/sbin` }) ?? skip(`${name} is not installed`);
}

export function needRoot(): void {
  if (process.getuid?.() !== 0) skip('this user is not root');
}

export function needLinux(): void {
  if (process.platform !== 'linux') skip('this is not Linux');
}

/** The test or hook that is running. */
export const running: { step?: Mocha.Runnable } = {};
