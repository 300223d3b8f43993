import type { RunResource } from './module.ts';

/** How code that no single task owns, such as a connection, reaches the person who started the run. */
export interface UserChannel {
  /** Names a cluster, the first time that the run uses it. */
  usesCluster(server: string, context: string | undefined): void;
  /** Shows a line of what another program says to the user. */
  relay(line: string): void;
  /** Gives a program the terminal to itself while `work` runs. Absent when there is none. */
  readonly lendTerminal?: (<T>(work: () => Promise<T>) => Promise<T>) | undefined;
}

/** The engine provides one for each run. Anywhere else there is nobody to tell. */
export const userChannel: RunResource<UserChannel> = {
  // So that a run looks for it in its parent.
  lifetime: 'engine',
  create: () => ({ usesCluster: () => {}, relay: () => {} }),
};
