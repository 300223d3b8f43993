import { defineModule } from '../../module_utils/module.ts';
import { validateDeclared } from '../../module_utils/spec/declared.ts';

export default defineModule({
  name: 'validate_argument_spec',
  spec: {
    argument_spec: { type: 'dict', required: true },
    provided_arguments: { type: 'dict', default: {} },
    validate_args_context: { type: 'dict', default: {} },
  },
  checkMode: 'full',
  async run({ argument_spec: options, provided_arguments, validate_args_context }, context) {
    const given = { ...(await context.play.variables(Object.keys(options))), ...provided_arguments };
    return { validate_args_context, ...validateDeclared({ name: 'validate_argument_spec', options }, given, context) };
  },
});
