import { connect } from '../../module_utils/k8s/client.ts';
import type { GroupVersion } from '../../module_utils/k8s/discovery.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';
import manifest from '../../package.json' with { type: 'json' };

function describeKinds({ resources, preferred }: GroupVersion): Dict {
  return Object.fromEntries(
    resources.map(({ kind, plural, namespaced, singular, shortNames, categories }) => [
      kind,
      {
        categories: [...categories],
        name: plural,
        namespaced,
        preferred,
        short_names: [...shortNames],
        singular_name: singular,
      },
    ]),
  );
}

export default defineModule({
  name: 'k8s_cluster_info',
  spec: joinSpecs(authSpec, { invalidate_cache: { type: 'bool', default: true } }),
  checkMode: 'full',
  async run(params, context) {
    const client = connect(params, context);
    if (params.invalidate_cache) client.session.discovery.forget();
    const [groups, kubernetes] = await Promise.all([client.groups(), client.json({ path: '/version' })]);
    for (const { apiVersion } of groups.filter(({ stale }) => stale))
      context.warn(`The API ${apiVersion} is unavailable, and is left out`);
    const { server, proxy, verify } = client.settings;
    return {
      changed: false,
      apis: Object.fromEntries(
        groups.filter(({ resources }) => resources.length > 0).map((group) => [group.apiVersion, describeKinds(group)]),
      ),
      connection: {
        cert_file: params.client_cert ?? null,
        host: server,
        password: params.password ?? null,
        proxy: proxy?.url ?? null,
        ssl_ca_cert: params.ca_cert ?? null,
        username: params.username ?? null,
        verify_ssl: verify,
      },
      version: { client: manifest.version, server: { kubernetes } },
    };
  },
});
