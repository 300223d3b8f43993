import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'async_status',
  spec: {
    jid: { type: 'str', required: true },
    mode: { type: 'str', choices: ['cleanup', 'status'], default: 'status' },
  },
  checkMode: 'full',
  run({ jid, mode }, { play }) {
    const job = play.job(jid, { forget: mode === 'cleanup' });
    const blank = { stdout: '', stderr: '', ansible_job_id: jid };
    if (!job) throw new ModuleError('could not find job', { result: { ...blank, started: true, finished: true } });
    return mode === 'cleanup' ? { ...blank, started: false, finished: false, erased: jid } : { ...blank, ...job };
  },
});
