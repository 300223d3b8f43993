import { ModuleError } from '../../module_utils/errors.ts';
import { connect } from '../../module_utils/k8s/client.ts';
import { readDocuments } from '../../module_utils/k8s/definitions.ts';
import { dictAt, withMetadata } from '../../module_utils/k8s/objects.ts';
import { authSpec, resourceSpec, stateSpec } from '../../module_utils/k8s/spec.ts';
import { applyDefinitions } from '../../module_utils/k8s/write/apply.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

export default defineModule({
  name: 'k8s_service',
  spec: joinSpecs(authSpec, resourceSpec, stateSpec, {
    name: { type: 'str', required: true },
    namespace: { type: 'str', required: true },
    type: { type: 'str', choices: ['NodePort', 'ClusterIP', 'LoadBalancer', 'ExternalName'] },
    ports: { type: 'list', elements: 'dict' },
    selector: { type: 'dict' },
    apply: { type: 'bool', default: false },
    merge_type: { type: 'list', elements: 'str', choices: ['json', 'merge', 'strategic-merge'] },
  }),
  mutuallyExclusive: [
    ['resource_definition', 'src'],
    ['merge_type', 'apply'],
  ],
  checkMode: 'full',
  async run(params, context) {
    const { name, namespace, type, ports, selector, state, force, apply } = params;
    const [document = {}, ...others] = (await readDocuments(params, context)) ?? [];
    if (others.length > 0 || (document.kind ?? 'Service') !== 'Service') {
      throw new ModuleError('k8s_service takes the definition of one Service', {
        hint: 'Use the k8s module for anything else.',
      });
    }
    const mergeTypes = params.merge_type?.filter((each) => each !== 'json');
    if (params.merge_type?.length && !mergeTypes?.length) {
      throw new ModuleError('merge_type json cannot patch with a definition', {
        hint: 'Use the k8s_json_patch module.',
      });
    }
    const given = dictAt(document, 'spec');
    const spec = {
      ...given,
      ...(type && { type }),
      ...(ports && { ports }),
      ...(selector && { selector: { ...dictAt(given, 'selector'), ...selector } }),
    };
    const definition = withMetadata({ ...document, apiVersion: 'v1', kind: 'Service', spec }, { name, namespace });
    return applyDefinitions(connect(params, context), [definition], { state, force, apply, mergeTypes }, context);
  },
});
