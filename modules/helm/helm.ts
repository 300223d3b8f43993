import { isInstalled } from '../../module_utils/helm/commands.ts';
import { ensureAbsent, ensurePresent } from '../../module_utils/helm/converge.ts';
import { learnSecrets } from '../../module_utils/helm/manifest.ts';
import { readRelease, requireValidName } from '../../module_utils/helm/release.ts';
import { updateRepositories } from '../../module_utils/helm/repositories.ts';
import { withSite } from '../../module_utils/helm/site.ts';
import { locateChart } from '../../module_utils/helm/source.ts';
import { deploySpec } from '../../module_utils/helm/spec.ts';
import { gatherValues, learnSecretValues } from '../../module_utils/helm/values.ts';
import { defineModule } from '../../module_utils/module.ts';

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
    if (values) requireValidName(params.release_name);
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
