import { ModuleError } from '../../module_utils/errors.ts';
import { DURATION_HINT, parseDuration } from '../../module_utils/go-duration.ts';
import { defineModule } from '../../module_utils/module.ts';
import { reconcileOf } from '../../module_utils/reconcile.ts';

export default defineModule({
  name: 'requeue_after',
  spec: { time: { type: 'str', required: true } },
  checkMode: 'full',
  run({ time }, context) {
    const milliseconds = parseDuration(time);
    if (milliseconds === undefined || milliseconds < 0) {
      throw new ModuleError(`invalid time input: '${time}' is not a duration`, { hint: DURATION_HINT });
    }
    reconcileOf(context)?.requeueAfter(milliseconds);
    return { period: time };
  },
});
