import { hooksOf, learnSecrets, objectsOf } from '../../module_utils/helm/manifest.ts';
import { type Release, readRelease, statusOf } from '../../module_utils/helm/release.ts';
import { type Site, withSite } from '../../module_utils/helm/site.ts';
import { connectionSpec, releaseSpec } from '../../module_utils/helm/spec.ts';
import { asDict } from '../../module_utils/helm/tree.ts';
import { learnSecretValues } from '../../module_utils/helm/values.ts';
import { parseJson } from '../../module_utils/json.ts';
import { textAt } from '../../module_utils/k8s/objects.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

function isListed({ status }: Release, states: readonly string[]): boolean {
  const wanted = states.length > 0 ? states : ['deployed', 'failed'];
  return wanted.includes('all') || wanted.includes(status.replace(/^pending-.*/, 'pending'));
}

async function computedValues(site: Site): Promise<Dict> {
  const command = site.aim({ verb: 'get values', operands: [site.ref.name], flags: { all: true, output: 'json' } });
  return asDict(parseJson((await site.helm.run(command)).stdout));
}

export default defineModule({
  name: 'helm_info',
  spec: joinSpecs(connectionSpec, releaseSpec, {
    release_state: {
      type: 'list',
      elements: 'str',
      default: [],
      choices: ['all', 'deployed', 'failed', 'pending', 'superseded', 'uninstalled', 'uninstalling'],
    },
    get_all_values: { type: 'bool', default: false },
  }),
  checkMode: 'full',
  run: (params, context) =>
    withSite(params, context, async (site) => {
      const release = await context.refresh(site.ref, () => readRelease(site));
      if (!release || !isListed(release, params.release_state)) return { changed: false };
      const values = params.get_all_values ? await computedValues(site) : release.values;
      learnSecretValues(values, context, 'read');
      learnSecrets(release, context);
      const notes = textAt(release.payload, 'info', 'notes');
      const status = {
        ...statusOf(release, values),
        manifest: objectsOf(release),
        hooks: hooksOf(release),
        notes: notes ? `NOTES:\n${notes}\n` : '',
      };
      return { changed: false, status };
    }),
});
