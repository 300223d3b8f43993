import { ModuleError } from '../../module_utils/errors.ts';
import { type Invocation, withHelm } from '../../module_utils/helm/binary.ts';
import { connectionEnvironment } from '../../module_utils/helm/environment.ts';
import {
  findRepository,
  oneAtATime,
  previewedRepositories,
  splitCredentials,
} from '../../module_utils/helm/repositories.ts';
import { connectionSpec } from '../../module_utils/helm/spec.ts';
import { asText } from '../../module_utils/helm/tree.ts';
import { defineModule, type RunContext } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(connectionSpec, {
  repo_name: { type: 'str', required: true, aliases: ['name'] },
  repo_url: { type: 'str', aliases: ['url'] },
  repo_username: { type: 'str', aliases: ['username'] },
  repo_password: { type: 'str', noLog: true, aliases: ['password'] },
  repo_state: { type: 'str', default: 'present', choices: ['present', 'absent'], aliases: ['state'] },
  pass_credentials: { type: 'bool', default: false, noLog: false },
  force_update: { type: 'bool', default: false, aliases: ['force'] },
  insecure_skip_tls_verify: { type: 'bool', default: false, aliases: ['skip_tls_certs_check'] },
});

/** The command that makes the entry match the task, or `undefined` when it does. What the task leaves out is not judged. */
function addition(params: Params<typeof spec>, stored: Dict | undefined, context: RunContext): Invocation | undefined {
  const { url, ...inUrl } = splitCredentials(params.repo_url ?? '', context);
  const username = params.repo_username || inUrl.username;
  const password = params.repo_password || inUrl.password;
  if (stored && !params.force_update) {
    const known = {
      username: stored.username,
      password: stored.password,
      ...splitCredentials(asText(stored.url), context),
    };
    if (known.url.replace(/\/$/, '') !== url.replace(/\/$/, '')) {
      throw new ModuleError(`Repository already have a repository named ${params.repo_name}`, {
        hint: `It points to ${known.url}. Set force_update: true to replace it.`,
      });
    }
    const differs =
      (username && (username !== known.username || password !== known.password)) ||
      (params.pass_credentials && stored.pass_credentials_all !== 'true') ||
      (params.insecure_skip_tls_verify && stored.insecure_skip_tls_verify !== 'true');
    if (!differs) return undefined;
  }
  if (context.checkMode) context.shared(previewedRepositories).set(params.repo_name, { url, username, password });
  const flags = {
    username,
    'password-stdin': Boolean(username),
    'pass-credentials': params.pass_credentials,
    'force-update': params.force_update || stored !== undefined,
    'insecure-skip-tls-verify': params.insecure_skip_tls_verify,
  };
  return { verb: 'repo add', operands: [params.repo_name, url], flags, input: password };
}

export default defineModule({
  name: 'helm_repository',
  spec,
  requiredTogether: [['repo_username', 'repo_password']],
  requiredIf: [['repo_state', 'present', ['repo_url']]],
  checkMode: 'full',
  run: (params, context) =>
    withHelm(params, context, (helm) =>
      oneAtATime(context, async () => {
        const stored = findRepository(params.repo_name, context);
        const invocation =
          params.repo_state === 'present'
            ? addition(params, stored, context)
            : stored && { verb: 'repo rm', operands: [params.repo_name] };
        if (!invocation) return { changed: false, repo_name: params.repo_name, repo_url: params.repo_url ?? null };
        if (context.checkMode) return { changed: true };
        const { command, stdout, stderr } = await helm.run({
          ...invocation,
          env: connectionEnvironment(helm, params, context),
        });
        return { changed: true, command, stdout, stderr };
      }),
    ),
});
