import { withHelm } from '../../module_utils/helm/binary.ts';
import { chartAsGiven, fetchChart, locateChart } from '../../module_utils/helm/source.ts';
import { binarySpec, renderSpec } from '../../module_utils/helm/spec.ts';
import { updateRepositories } from '../../module_utils/helm/repositories.ts';
import { gatherValues, valuesArguments } from '../../module_utils/helm/values.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

export default defineModule({
  name: 'helm_template',
  spec: joinSpecs(binarySpec, renderSpec, {
    chart_ref: { type: 'path', required: true },
    release_name: { type: 'str', aliases: ['name'] },
    release_namespace: { type: 'str' },
    include_crds: { type: 'bool', default: false },
    insecure_registry: { type: 'bool', default: false },
    output_dir: { type: 'path' },
    show_only: { type: 'list', elements: 'str', default: [] },
  }),
  checkMode: 'partial',
  run: (params, context) =>
    withHelm(params, context, async (helm) => {
      const source = locateChart(params.chart_ref, params, params.insecure_registry, context);
      const values = valuesArguments(await gatherValues(params, context));
      const flags = {
        namespace: params.release_namespace,
        'dependency-update': params.dependency_update,
        'no-hooks': params.disable_hook,
        'include-crds': params.include_crds,
        'output-dir': params.output_dir,
        'show-only': params.show_only,
        ...(source.type === 'local' ? source.transport : {}),
        ...values.flags,
      };
      const name = params.release_name ? [params.release_name] : [];
      const given = chartAsGiven(source);
      const command = helm.describe({
        verb: 'template',
        operands: [...name, given.ref],
        flags: { ...given.flags, ...flags },
      });
      // Rendering alone writes nothing, so check mode does it too and later tasks can preview the objects.
      if (context.checkMode && (params.output_dir || (params.dependency_update && source.type === 'local'))) {
        return { changed: true, command, rc: 0, stdout: '', stderr: '' };
      }
      if (params.update_repo_cache) await updateRepositories(helm, context);
      const operands = [...name, await fetchChart(helm, source, context)];
      return {
        changed: true,
        ...(await helm.run({ verb: 'template', operands, flags, input: values.input })),
        command,
      };
    }),
});
