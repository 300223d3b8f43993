import { ModuleError } from '../../module_utils/errors.ts';
import { connect } from '../../module_utils/k8s/client.ts';
import { isApiError } from '../../module_utils/k8s/errors.ts';
import { dictAt, dictsAt, textAt, without } from '../../module_utils/k8s/objects.ts';
import { editSpec } from '../../module_utils/k8s/pods/edit.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { NODES } from '../../module_utils/k8s/target.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import { type Dict, isDict, type Value } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, {
  name: { type: 'str', required: true },
  state: { type: 'str', default: 'present', choices: ['present', 'absent'] },
  replace: { type: 'bool', default: false },
  taints: {
    type: 'list',
    elements: 'dict',
    required: true,
    options: {
      key: { type: 'str', noLog: false },
      value: { type: 'str' },
      effect: { type: 'str', choices: ['NoSchedule', 'NoExecute', 'PreferNoSchedule'] },
      timeAdded: { type: 'str', aliases: ['time_added'] },
    },
  },
});

type TaintParams = Params<typeof spec>;
type Wanted = TaintParams['taints'][number];

/** Maps whose keys are data, not field names. */
const FREE_FORM = new Set(['labels', 'annotations', 'capacity', 'allocatable', 'fieldsV1']);

function matches(wanted: Wanted, taint: Dict): boolean {
  return taint.key === wanted.key && (wanted.effect === undefined || taint.effect === wanted.effect);
}

function withValue(taint: Dict, { value }: Wanted): Dict {
  return value ? { ...taint, value } : without(taint, 'value');
}

function wantedTaints(current: Dict[], { taints, state, replace }: TaintParams): Dict[] {
  const isNamed = (taint: Dict): boolean => taints.some((wanted) => matches(wanted, taint));
  if (state === 'absent') return current.filter((taint) => !isNamed(taint));
  // These mirror the node's condition, and the cluster would put them straight back.
  const isAutomatic = (taint: Dict): boolean => textAt(taint, 'key')?.startsWith('node.kubernetes.io/') ?? false;
  let result = current.filter((taint) => !replace || isNamed(taint) || isAutomatic(taint));
  for (const wanted of taints) {
    if (!result.some((taint) => matches(wanted, taint))) {
      if (!wanted.effect) throw new ModuleError(`The taint '${wanted.key}' needs an effect`);
      result.push({
        key: wanted.key ?? '',
        effect: wanted.effect,
        ...(wanted.timeAdded && { timeAdded: wanted.timeAdded }),
      });
    }
    result = result.map((taint) => (matches(wanted, taint) ? withValue(taint, wanted) : taint));
  }
  return result;
}

function snakeCase(value: Value): Value {
  if (Array.isArray(value)) return value.map(snakeCase);
  if (!isDict(value)) return value;
  const rename = (key: string): string =>
    key.replace(/(?<=[a-z\d])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])/g, '_$&').toLowerCase();
  const fields = Object.entries(value).map(([key, field]) => [
    rename(key),
    FREE_FORM.has(key) ? field : snakeCase(field),
  ]);
  return Object.fromEntries(fields) as Dict;
}

/** kubernetes.core returns this one object as the Python client models it: snake_case, with null for what is unset. */
function asModel(object: Dict): Dict {
  const node = snakeCase(object) as Dict;
  const taints = dictsAt(node, 'spec', 'taints').map((taint) => ({ time_added: null, value: null, ...taint }));
  const unset = ['config_source', 'external_id', 'pod_cidr', 'pod_cid_rs', 'provider_id', 'unschedulable'];
  const nulls = Object.fromEntries(unset.map((name) => [name, null]));
  return { ...node, spec: { ...nulls, ...dictAt(node, 'spec'), taints: taints.length > 0 ? taints : null } };
}

export default defineModule({
  name: 'k8s_taint',
  spec,
  checkMode: 'full',
  async run(params, context) {
    if (params.taints.some(({ key }) => !key)) throw new ModuleError('Each of the taints needs a key');
    const client = connect(params, context);
    const target = { resource: NODES, name: params.name };
    const live = await context.refresh(client.ref(target), () => client.get(target));
    if (!live) throw new ModuleError(`Node '${params.name}' has not been found.`, { notFound: true });
    const { changed, object, diff } = await editSpec(client, context, {
      target,
      live,
      reason: 'taints changed',
      spec(node) {
        const taints = wantedTaints(dictsAt(node, 'spec', 'taints'), params);
        return { taints: taints.length > 0 ? taints : null };
      },
    }).catch((cause: unknown) => {
      if (!isApiError(cause)) throw cause;
      throw new ModuleError(`Failed to patch node due to: ${cause.message}`, { cause, hint: cause.hint });
    });
    const omitted = changed && (context.checkMode || params.state === 'absent');
    return { changed, result: omitted ? {} : asModel(object), diff: context.diffMode ? diff : undefined };
  },
});
