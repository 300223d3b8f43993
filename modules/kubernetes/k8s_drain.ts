import { errorMessage, ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { connect } from '../../module_utils/k8s/client.ts';
import { type PodSelection, selectPods, removePods } from '../../module_utils/k8s/pods/drain.ts';
import { type Edited, editSpec } from '../../module_utils/k8s/pods/edit.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { NODES, PODS } from '../../module_utils/k8s/target.ts';
import { waitBeforeRead } from '../../module_utils/k8s/read-after-write/reads.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

const BUDGETS = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
  namespaced: true,
};

export default defineModule({
  name: 'k8s_drain',
  spec: joinSpecs(authSpec, {
    name: { type: 'str', required: true },
    state: { type: 'str', default: 'drain', choices: ['cordon', 'drain', 'uncordon'] },
    pod_selectors: { type: 'list', elements: 'str', aliases: ['label_selectors'] },
    delete_options: {
      type: 'dict',
      default: {},
      options: {
        force: { type: 'bool', default: false },
        ignore_daemonsets: { type: 'bool', default: false },
        delete_emptydir_data: { type: 'bool', default: false },
        disable_eviction: { type: 'bool', default: false },
        terminate_grace_period: { type: 'int' },
        wait_timeout: { type: 'int' },
        wait_sleep: { type: 'int', default: 5 },
      },
    },
  }),
  checkMode: 'full',
  async run(params, context) {
    const { name, state, delete_options: options } = params;
    const client = connect(params, context);
    const target = { resource: NODES, name };
    const live = await context.refresh(client.ref(target), () => client.get(target));
    if (!live) throw new ModuleError(`Node ${name} not found.`, { notFound: true });

    const select = async (): Promise<PodSelection> => {
      await Promise.all([waitBeforeRead(client, { resource: PODS }), waitBeforeRead(client, { resource: BUDGETS })]);
      const selectors = { fieldSelector: `spec.nodeName=${name}`, labelSelector: params.pod_selectors?.join(',') };
      const selection = selectPods((await client.list({ resource: PODS }, selectors)).items, options);
      if (selection.refusals.length > 0) throw new ModuleError(`Pod deletion errors: ${selection.refusals.join(' ')}`);
      return selection;
    };
    // A drain that would be refused leaves the node as it is.
    const first = state === 'drain' ? await select() : undefined;

    const mark = state === 'uncordon' ? 'schedulable' : 'unschedulable';
    const spec = (): { unschedulable: true | null } => ({ unschedulable: state === 'uncordon' ? null : true });
    const cordon: Edited = await editSpec(client, context, { target, live, reason: `marked ${mark}`, spec });
    const marked = `node ${name} ${cordon.changed ? '' : 'already '}marked ${mark}.`;
    const diff = context.diffMode ? cordon.diff : undefined;
    if (!first) return { changed: cordon.changed, result: marked, diff };

    let changed = cordon.changed;
    try {
      // Pods may have arrived until the node was cordoned.
      const { pods, warnings } = cordon.changed ? await select() : first;
      for (const warning of warnings) context.warn(warning);
      const { removed, timedOut, failure } = await removePods(client, context, pods, options);
      changed ||= removed > 0;
      if (failure) throw failure;
      if (timedOut) context.warn('timeout reached while pods were still running.');
      return { changed, result: removed > 0 ? `${marked} ${removed} Pod(s) deleted from node.` : marked, diff };
    } catch (cause) {
      if (!(cause instanceof RunbookError)) throw cause;
      throw new ModuleError(errorMessage(cause), { cause, hint: cause.hint, result: { changed } });
    }
  },
});
