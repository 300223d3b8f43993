import type { Emit } from '../events/types.ts';
import type { UserChannel } from '../module_utils/user-channel.ts';

export interface UserOptions extends Pick<UserChannel, 'lendTerminal'> {
  /** `false` where the output is a list that scripts read. */
  readonly namesClusters?: boolean | undefined;
}

export function createUserChannel(emit: Emit, { lendTerminal, namesClusters = true }: UserOptions): UserChannel {
  const named = new Set<string>();
  return {
    usesCluster(server, context) {
      const text = `Using the cluster ${server}${context ? ` (context ${context})` : ''}`;
      if (!namesClusters || named.has(text)) return;
      named.add(text);
      emit({ type: 'log', text });
    },
    relay: (text) => emit({ type: 'log', text, stream: 'stderr' }),
    lendTerminal,
  };
}
