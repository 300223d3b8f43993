import { setTimeout } from 'node:timers/promises';
import { defineModule } from '../../module_utils/module.ts';

const cluster = { server: 'https://cluster.test', identify: async () => 'test' };

/** A module that takes some time, may claim an object or fail, and logs when it starts and ends. */
export function worker(log: string[] = []) {
  return defineModule({
    name: 'work',
    spec: {
      label: { type: 'str', default: '' },
      ms: { type: 'int', default: 0 },
      fail: { type: 'bool', default: false },
      change: { type: 'bool', default: false },
      object: { type: 'str' },
      password: { type: 'str', noLog: true },
    },
    checkMode: 'full',
    async run({ label, ms, fail, change, object }, context) {
      log.push(`+${label}`);
      if (object)
        await context.claim({ type: 'object', cluster, apiVersion: 'v1', kind: 'ConfigMap', name: object }, 'present');
      await setTimeout(ms, undefined, { signal: context.signal });
      log.push(`-${label}`);
      const made = context.checkMode ? {} : { uid: `uid-${label}` };
      return { failed: fail, changed: change, label, made, env: context.env.GIVEN };
    },
  });
}

export function mostAtOnce(log: string[]): number {
  let running = 0;
  return Math.max(...log.map((entry) => (running += entry.startsWith('+') ? 1 : -1)));
}
