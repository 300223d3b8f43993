import { withHelm } from '../../module_utils/helm/binary.ts';
import { connectionEnvironment } from '../../module_utils/helm/environment.ts';
import { listPlugins } from '../../module_utils/helm/plugins.ts';
import { connectionSpec } from '../../module_utils/helm/spec.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

export default defineModule({
  name: 'helm_plugin_info',
  spec: joinSpecs(connectionSpec, { plugin_name: { type: 'str' } }),
  checkMode: 'full',
  run: (params, context) =>
    withHelm(params, context, async (helm) => {
      const { outcome, plugins } = await listPlugins(helm, connectionEnvironment(helm, params, context));
      const wanted = plugins.filter(({ name }) => !params.plugin_name || name === params.plugin_name);
      return { changed: false, ...outcome, plugin_list: wanted };
    }),
});
