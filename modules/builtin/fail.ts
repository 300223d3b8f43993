import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'fail',
  spec: { msg: { type: 'raw', default: 'Failed as requested from task' } },
  checkMode: 'full',
  run: ({ msg }) => ({ failed: true, msg }),
});
