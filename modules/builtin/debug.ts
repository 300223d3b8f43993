import { defineModule } from '../../module_utils/module.ts';
import { dictFrom } from '../../module_utils/values.ts';

export default defineModule({
  name: 'debug',
  spec: {
    msg: { type: 'raw', default: 'Hello world!' },
    var: { type: 'str' },
    verbosity: { type: 'int', default: 0 },
  },
  mutuallyExclusive: [['msg', 'var']],
  checkMode: 'full',
  async run(params, { play, verbosity }) {
    if (params.verbosity > verbosity) return { skipped: true, skipped_reason: 'Verbosity threshold not met.' };
    play.showResult();
    if (!params.var) return { msg: params.msg ?? null };
    return dictFrom([[params.var, await play.evaluate(params.var)]]);
  },
});
