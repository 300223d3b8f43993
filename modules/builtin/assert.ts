import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'assert',
  spec: {
    that: { type: 'list', elements: 'raw', required: true },
    fail_msg: { type: 'raw', aliases: ['msg'], default: 'Assertion failed' },
    success_msg: { type: 'raw', default: 'All assertions passed' },
    quiet: { type: 'bool', default: false },
  },
  conditions: ['that'],
  checkMode: 'full',
  async run(params, { play }) {
    for (const assertion of params.that) {
      if (!(await play.holds(assertion))) return { failed: true, evaluated_to: false, assertion, msg: params.fail_msg };
    }
    if (!params.quiet) play.showResult();
    return { msg: params.success_msg };
  },
});
