import { ModuleError } from '../../module_utils/errors.ts';
import { fetchText } from '../../module_utils/http/client.ts';
import { compactJson } from '../../module_utils/json.ts';
import { defineModule } from '../../module_utils/module.ts';
import { type MetricUpdate, reconcileOf } from '../../module_utils/reconcile.ts';
import type { Params, Spec } from '../../module_utils/spec/types.ts';

const OPERATOR_ADDRESS = 'http://localhost:5050/metrics';
const TYPES = ['counter', 'gauge', 'histogram', 'summary'];

const spec = {
  name: { type: 'str', required: true },
  description: { type: 'str', required: true },
  address: { type: 'str', default: OPERATOR_ADDRESS },
  counter: { type: 'dict', options: { increment: { type: 'bool' }, add: { type: 'float' } } },
  gauge: {
    type: 'dict',
    options: {
      set: { type: 'float' },
      increment: { type: 'bool' },
      decrement: { type: 'bool' },
      add: { type: 'float' },
      subtract: { type: 'float' },
      set_to_current_time: { type: 'bool' },
    },
  },
  histogram: { type: 'dict', options: { observe: { type: 'float' } } },
  summary: { type: 'dict', options: { observe: { type: 'float' } } },
} as const satisfies Spec;

function updateOf(
  { name, description, counter, gauge, histogram, summary }: Params<typeof spec>,
  now: number,
): MetricUpdate {
  if (counter) {
    if (Number(counter.add) < 0) throw new ModuleError('A counter cannot decrease', { hint: 'Use a gauge.' });
    return { name, description, type: 'counter', add: Number(counter.increment ?? 0) + Number(counter.add ?? 0) };
  }
  if (gauge) {
    const { increment = 0, decrement = 0, add = 0, subtract = 0 } = gauge;
    const set = gauge.set_to_current_time ? now / 1000 : gauge.set?.valueOf();
    return {
      name,
      description,
      type: 'gauge',
      set,
      add: Number(increment) - Number(decrement) + Number(add) - Number(subtract),
    };
  }
  return {
    name,
    description,
    type: histogram ? 'histogram' : 'summary',
    observe: (histogram ?? summary)?.observe?.valueOf(),
  };
}

export default defineModule({
  name: 'osdk_metric',
  spec,
  mutuallyExclusive: [TYPES],
  requiredOneOf: [TYPES],
  checkMode: 'full',
  async run(params, context) {
    const { address, ...metric } = params;
    const update = updateOf(params, context.clock.now());
    if (context.checkMode) return { changed: true };
    const reconcile = address === OPERATOR_ADDRESS ? reconcileOf(context) : undefined;
    if (reconcile) {
      reconcile.updateMetric(update);
    } else {
      const headers = { 'content-type': 'application/json' };
      await fetchText({ url: address, method: 'POST', headers, body: compactJson(metric) }, context);
    }
    return { changed: true };
  },
});
