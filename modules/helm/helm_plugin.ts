import { basename, resolve } from 'node:path';
import type { Environment } from '../../module_utils/files.ts';
import { type Flags, type Helm, helmFailure, runUnlessChecking, withHelm } from '../../module_utils/helm/binary.ts';
import { connectionEnvironment } from '../../module_utils/helm/environment.ts';
import { listPlugins, pluginFolders, pluginManifest } from '../../module_utils/helm/plugins.ts';
import { oneAtATime } from '../../module_utils/helm/repositories.ts';
import { connectionSpec } from '../../module_utils/helm/spec.ts';
import { defineModule, type ModuleResult, type RunContext } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(connectionSpec, {
  state: { type: 'str', default: 'present', choices: ['present', 'absent', 'latest'] },
  plugin_name: { type: 'str' },
  plugin_path: { type: 'str' },
  plugin_version: { type: 'str' },
  verify: { type: 'bool' },
  keyring: { type: 'path', noLog: false },
});

/** Helm names a plugin's folder after its source, which is all that can be known of a URL without fetching it. */
async function looksInstalled(helm: Helm, path: string, context: RunContext): Promise<boolean> {
  const { name } = pluginManifest(resolve(context.cwd, path));
  const folderName = basename(path).replace(/\.(?:git|tgz|tar\.gz)$/, '');
  return (await pluginFolders(helm)).some((folder) =>
    name ? pluginManifest(folder).name === name : basename(folder).replace(/\.git$/, '') === folderName,
  );
}

/** Helm 3 verifies no plugin, and Helm 4 would refuse the unsigned ones that it takes, so it does only when asked. */
async function verifyFlags(helm: Helm, { verify, keyring }: Params<typeof spec>, context: RunContext): Promise<Flags> {
  const wanted = verify ?? Boolean(keyring);
  if (keyring && !wanted) context.warn('keyring has no effect with verify: false');
  const { major, text } = await helm.version();
  if (major >= 4) return { verify: String(wanted), keyring: wanted ? keyring : undefined };
  if (wanted) context.warn(`The plugin's signature is not checked: that needs Helm 4, and this is ${text}`);
  return {};
}

async function install(
  helm: Helm,
  params: Params<typeof spec>,
  env: Environment,
  context: RunContext,
): Promise<ModuleResult> {
  const path = params.plugin_path ?? '';
  const flags = { version: params.plugin_version, ...(await verifyFlags(helm, params, context)) };
  const invocation = { verb: 'plugin install', operands: [path], flags, env };
  const outcome = await (context.checkMode ? runUnlessChecking(helm, invocation, context) : helm.attempt(invocation));
  const present = context.checkMode
    ? await looksInstalled(helm, path, context)
    : outcome.rc !== 0 && /already exists|file exists/.test(outcome.stderr);
  if (present) return { changed: false, failed: false, msg: 'Plugin already exists', ...outcome };
  if (outcome.rc !== 0) throw helmFailure(outcome);
  return { changed: true, msg: 'Plugin installed successfully', ...outcome };
}

const byName = {
  absent: {
    verb: 'uninstall',
    done: 'Plugin uninstalled successfully',
    missing: 'Plugin not found or is already uninstalled',
  },
  latest: { verb: 'update', done: 'Plugin updated successfully', missing: 'Plugin not found' },
} as const;

export default defineModule({
  name: 'helm_plugin',
  spec,
  mutuallyExclusive: [['plugin_name', 'plugin_path']],
  requiredIf: [
    ['state', 'present', ['plugin_path']],
    ['state', 'absent', ['plugin_name']],
    ['state', 'latest', ['plugin_name']],
  ],
  checkMode: 'full',
  run: (params, context) =>
    withHelm(params, context, (helm) =>
      oneAtATime(context, async () => {
        const env = connectionEnvironment(helm, params, context);
        if (params.state === 'present') return install(helm, params, env, context);
        if (params.state === 'latest' && (params.verify ?? params.keyring))
          context.warn('Helm checks no signature when it updates a plugin');
        const { verb, done, missing } = byName[params.state];
        const { outcome, plugins } = await listPlugins(helm, env);
        const plugin = plugins.find(({ name }) => name === params.plugin_name);
        if (!plugin) return { changed: false, msg: missing, ...outcome };
        const invocation = { verb: `plugin ${verb}`, operands: [plugin.name], env };
        return { changed: true, msg: done, ...(await runUnlessChecking(helm, invocation, context)) };
      }),
    ),
});
