import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ModuleError } from '../../module_utils/errors.ts';
import { createFolder, isFile, isFolder } from '../../module_utils/files.ts';
import { withHelm } from '../../module_utils/helm/binary.ts';
import { chartMetadata, readChart } from '../../module_utils/helm/chart.ts';
import { pull, pullInvocation, remoteChart } from '../../module_utils/helm/download.ts';
import { digestChart } from '../../module_utils/helm/fingerprint.ts';
import { binarySpec } from '../../module_utils/helm/spec.ts';
import { defineModule } from '../../module_utils/module.ts';
import { MASK } from '../../module_utils/redaction.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

async function holdsVersion(path: string, version: string): Promise<boolean> {
  // A damaged copy is simply downloaded again.
  const files = await readChart(path).catch(() => undefined);
  return files !== undefined && chartMetadata(files).version === version;
}

async function isSame(downloaded: string, present: string): Promise<boolean> {
  if (isFile(downloaded)) return isFile(present) && readFileSync(downloaded).equals(readFileSync(present));
  const files = await readChart(present).catch(() => undefined);
  return files !== undefined && digestChart(files) === digestChart(await readChart(downloaded));
}

/** Moves what differs into place, and tells whether anything did. */
async function deliver(from: string, to: string, force: boolean): Promise<boolean> {
  let changed = false;
  createFolder(to);
  for (const name of readdirSync(from)) {
    const [downloaded, target] = [join(from, name), join(to, name)];
    // Unpacking leaves an empty folder named after the reference.
    if (isFolder(downloaded) && !existsSync(join(downloaded, 'Chart.yaml'))) continue;
    if (!force && (await isSame(downloaded, target))) continue;
    if (!force && isFolder(target)) {
      throw new ModuleError(`Failed to untar: a file or directory with the name ${target} already exists`, {
        hint: 'It differs from the downloaded chart. Set force: true to replace it.',
      });
    }
    const staged = `${target}.${process.pid}.part`;
    cpSync(downloaded, staged, { recursive: true });
    if (isFolder(target)) rmSync(target, { recursive: true });
    renameSync(staged, target);
    changed = true;
  }
  return changed;
}

export default defineModule({
  name: 'helm_pull',
  spec: joinSpecs(binarySpec, {
    chart_ref: { type: 'str', required: true },
    chart_version: { type: 'str' },
    chart_devel: { type: 'bool' },
    destination: { type: 'path', required: true },
    force: { type: 'bool', default: false },
    untar_chart: { type: 'bool', default: false },
    provenance: { type: 'bool', default: false },
    verify_chart: { type: 'bool', default: false },
    verify_chart_keyring: { type: 'path', noLog: false },
    repo_url: { type: 'str', aliases: ['url', 'chart_repo_url'] },
    repo_username: { type: 'str', aliases: ['username', 'chart_repo_username'] },
    repo_password: { type: 'str', noLog: true, aliases: ['password', 'chart_repo_password'] },
    pass_credentials: { type: 'bool', default: false, noLog: false },
    plain_http: { type: 'bool', default: false },
    skip_tls_certs_check: { type: 'bool', default: false, aliases: ['insecure_skip_tls_verify'] },
    chart_ca_cert: { type: 'path' },
    chart_ssl_cert_file: { type: 'path' },
    chart_ssl_key_file: { type: 'path', noLog: false },
  }),
  mutuallyExclusive: [['chart_version', 'chart_devel']],
  requiredBy: { repo_username: ['repo_password'], repo_password: ['repo_username'] },
  checkMode: 'partial',
  run: (params, context) =>
    withHelm(params, context, async (helm) => {
      const { chart_ref: ref, chart_version: version, repo_username: username, repo_password: password } = params;
      const transport = {
        'plain-http': params.plain_http,
        'insecure-skip-tls-verify': params.skip_tls_certs_check,
        'pass-credentials': params.pass_credentials,
        'ca-file': params.chart_ca_cert,
        'cert-file': params.chart_ssl_cert_file,
        'key-file': params.chart_ssl_key_file,
      };
      const chart = remoteChart({ ref, version, repoUrl: params.repo_url, username, password, transport }, context);
      const flags = {
        devel: params.chart_devel,
        prov: params.provenance,
        verify: params.verify_chart,
        keyring: params.verify_chart_keyring,
        untar: params.untar_chart,
      };
      const destination = resolve(context.cwd, params.destination);
      const name = (chart.ref.split('/').at(-1) ?? '').replace(`-${version}.tgz`, '').replace(/[:@].*/, '');
      const archive = join(destination, `${name}-${version}.tgz`);
      const mustAsk = params.force || params.verify_chart || (params.provenance && !isFile(`${archive}.prov`));
      if (
        version &&
        !mustAsk &&
        (await holdsVersion(params.untar_chart ? join(destination, name) : archive, version))
      ) {
        const msg = `Chart ${name} version ${version} already exists in destination directory`;
        return { changed: false, msg, command: '', rc: 0, stdout: '', stderr: '' };
      }
      const login = { username: chart.username, password: chart.password && MASK };
      const shown = pullInvocation(chart, { ...flags, ...login, destination: params.destination });
      const command = helm.describe({ ...shown, spaced: true });
      if (context.checkMode) return { changed: true, command, rc: 0, stdout: '', stderr: '' };
      const folder = helm.scratch.folder();
      const outcome = await pull(helm, chart, { ...flags, destination: folder }, context);
      return { changed: await deliver(folder, destination, params.force), ...outcome, command };
    }),
});
