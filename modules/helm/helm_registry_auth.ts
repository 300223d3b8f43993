import { isFile, readText } from '../../module_utils/files.ts';
import { type Invocation, withHelm } from '../../module_utils/helm/binary.ts';
import { credentialKey, runAgainstRegistry } from '../../module_utils/helm/download.ts';
import { parseAsText } from '../../module_utils/helm/go-yaml.ts';
import { configPath, oneAtATime } from '../../module_utils/helm/repositories.ts';
import { binarySpec } from '../../module_utils/helm/spec.ts';
import { valueAt } from '../../module_utils/k8s/objects.ts';
import { defineModule, type RunContext } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(binarySpec, {
  host: { type: 'str', required: true, aliases: ['registry_url'] },
  state: { type: 'str', default: 'present', choices: ['present', 'absent'] },
  username: { type: 'str', aliases: ['repo_username'] },
  password: { type: 'str', noLog: true, aliases: ['repo_password'] },
  insecure: { type: 'bool', default: false },
  plain_http: { type: 'bool', default: false },
  ca_file: { type: 'path' },
  cert_file: { type: 'path' },
  key_file: { type: 'path', noLog: false },
});

/** Whether Helm's file already says what the task wants. What a credential helper holds cannot be seen. */
function isUpToDate(params: Params<typeof spec>, host: string, context: RunContext): boolean {
  const path = configPath('HELM_REGISTRY_CONFIG', 'registry/config.json', context);
  const config = isFile(path) ? parseAsText(readText(path), path) : null;
  if (valueAt(config, 'credsStore') || valueAt(config, 'credHelpers', host)) return false;
  const entry = valueAt(config, 'auths', credentialKey(host)) ?? valueAt(config, 'auths', host);
  if (params.state === 'absent') return entry === undefined;
  return valueAt(entry, 'auth') === Buffer.from(`${params.username}:${params.password}`).toString('base64');
}

function login(params: Params<typeof spec>, host: string): Invocation {
  const flags = {
    username: params.username,
    'password-stdin': true,
    insecure: params.insecure,
    'plain-http': params.plain_http || params.host.startsWith('http://'),
    'ca-file': params.ca_file,
    'cert-file': params.cert_file,
    'key-file': params.key_file,
  };
  return { verb: 'registry login', operands: [host], flags, input: params.password };
}

export default defineModule({
  name: 'helm_registry_auth',
  spec,
  requiredIf: [['state', 'present', ['username', 'password']]],
  checkMode: 'full',
  run: (params, context) =>
    withHelm(params, context, (helm) =>
      oneAtATime(context, async () => {
        // Helm 4 refuses a scheme or a path here.
        const host = params.host.replace(/^\w+:\/\//, '').replace(/\/.*/, '');
        const changed = !isUpToDate(params, host, context);
        const invocation =
          params.state === 'present' ? login(params, host) : { verb: 'registry logout', operands: [host] };
        if (context.checkMode) return { changed, command: helm.describe(invocation) };
        if (!changed && params.state === 'absent')
          return { changed, command: helm.describe(invocation), stdout: '', stderr: '' };
        // A stored login is tried again, so that a revoked password fails here.
        const { command, stdout, stderr } = await runAgainstRegistry(helm, invocation, host);
        return { changed, command, stdout, stderr };
      }),
    ),
});
