import { ModuleError } from '../../module_utils/errors.ts';
import { type DeployParams, isInstalled } from '../../module_utils/helm/commands.ts';
import { ensureAbsent, ensurePresent } from '../../module_utils/helm/converge.ts';
import { learnSecrets } from '../../module_utils/helm/manifest.ts';
import { readRelease, requireValidName } from '../../module_utils/helm/release.ts';
import { updateRepositories } from '../../module_utils/helm/repositories.ts';
import { withSite } from '../../module_utils/helm/site.ts';
import { locateChart } from '../../module_utils/helm/source.ts';
import { deploySpec } from '../../module_utils/helm/spec.ts';
import { gatherValues, learnSecretValues } from '../../module_utils/helm/values.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';

/** Refuses options that contradict each other, and warns of those that Helm would pass over. */
function checkOptions(params: DeployParams, context: ModuleContext): void {
  const { force, server_side: serverSide, force_conflicts: forcesConflicts } = params;
  if (force && (forcesConflicts || serverSide === 'true' || serverSide === 'auto')) {
    throw new ModuleError(
      `parameters are mutually exclusive: force|${forcesConflicts ? 'force_conflicts' : 'server_side'}`,
    );
  }
  if (forcesConflicts && serverSide === 'false')
    throw new ModuleError('force_conflicts cannot be used with server_side: false');
  for (const option of ['reuse_values', 'reset_then_reuse_values'] as const) {
    if (params[option] && params.reset_values) {
      context.warn(`${option} has no effect while reset_values is true, which is its default. Set reset_values: false`);
    }
  }
  if (params.wait_for_jobs && !params.wait && !params.atomic)
    context.warn('wait_for_jobs has no effect without wait or atomic');
}

export default defineModule({
  name: 'helm',
  spec: deploySpec,
  requiredIf: [['release_state', 'present', ['chart_ref']]],
  mutuallyExclusive: [
    ['replace', 'history_max'],
    ['wait_timeout', 'timeout'],
  ],
  checkMode: 'full',
  async run(params, context) {
    // Values come first, so that the secrets among them are masked in whatever fails next.
    const values = params.release_state === 'present' ? await gatherValues(params, context) : undefined;
    if (values) {
      requireValidName(params.release_name);
      checkOptions(params, context);
    }
    return withSite(params, context, async (site) => {
      const current = await context.refresh(site.ref, () => readRelease(site));
      await context.claim(
        site.ref,
        params.release_state,
        isInstalled(current) ? { uid: current.firstDeployed } : undefined,
      );
      if (current) learnSecretValues(current.values, context, 'written', params.no_log_values);
      learnSecrets(current, context);
      if (!values) {
        // Playbooks refresh the indexes by uninstalling a release that does not exist.
        if (params.update_repo_cache) await updateRepositories(site.helm, context);
        return ensureAbsent(site, params, current, context);
      }
      const source = locateChart(params.chart_ref ?? '', params, params.insecure_skip_tls_verify, context);
      return ensurePresent({ site, params, source, values, current }, context);
    });
  },
});
