import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { connect, isolatedEnv } from '../support/cluster.ts';
import { tempFolder } from '../support/folders.ts';
import { listen, routes } from '../support/http-server.ts';
import { type OracleSettings, unexplained } from './differences.ts';
import { normalise } from './normalise.ts';
import { type AnsibleCore, REFERENCE_CORE, type Run, runAnsible, runRunbook } from './run.ts';

export interface ComparisonOptions {
  /** Each side then gets this cluster, a new namespace in it, and Helm 3, the newest that kubernetes.core accepts. */
  kubeconfig?: string;
  core?: AnsibleCore;
}

/** With `core`, without the differences that are declared for other releases. */
export function settingsOf(playbook: string, core?: AnsibleCore): OracleSettings {
  const file = playbook.replace(/\.yaml$/, '.oracle.yml');
  const settings = existsSync(file) ? (load(readFileSync(file, 'utf8')) as OracleSettings) : {};
  return { ...settings, differences: settings.differences?.filter((each) => !core || (each.core ?? core) === core) };
}

/** The playbooks of any other folder are played under the reference alone. */
const CORES_BY_AREA: Record<string, AnsibleCore[]> = {
  language: ['2.20.3', '2.17.6'],
  precedence: ['2.20.3', '2.17.6'],
  templating: ['2.20.3', '2.17.6'],
  older: ['2.17.6'],
};

export type ListedPlaybook = ReturnType<typeof listPlaybooks>[number];

/** Each tests/ansible/AREA/NAME.yaml, once for each release that it is played under. */
export function listPlaybooks() {
  const folders = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.flatMap(({ name: area }) =>
    readdirSync(join(import.meta.dirname, area))
      .filter((file) => file.endsWith('.yaml'))
      .flatMap((file) => {
        const [path, name] = [join(import.meta.dirname, area, file), `${area}/${file}`];
        const cores = settingsOf(path).cores ?? CORES_BY_AREA[area] ?? [REFERENCE_CORE];
        return cores.map((core) => ({
          area,
          path,
          name,
          core,
          title: `${name} (${core})`,
          settings: settingsOf(path, core),
        }));
      }),
  );
}

/** Plays a playbook under one program, in a new folder, and takes out what must differ between two runs. */
export async function playSide(
  run: typeof runAnsible,
  playbook: string,
  httpUrl: string,
  { kubeconfig, core }: ComparisonOptions,
): Promise<Run> {
  const settings = settingsOf(playbook);
  const cluster = kubeconfig ? await connect(kubeconfig) : undefined;
  const namespace = (await cluster?.namespace('oracle')) ?? `oracle-${randomBytes(4).toString('hex')}`;
  const names = { scratch: tempFolder(), namespace_name: namespace };
  const beside = (arg: string) =>
    /\//.test(arg) && existsSync(join(dirname(playbook), arg)) ? join(dirname(playbook), arg) : arg;
  try {
    const result = await run(playbook, {
      cwd: names.scratch,
      core,
      args: ['-e', JSON.stringify({ ...names, http_url: httpUrl }), ...(settings.args ?? []).map(beside)],
      env: { ...(kubeconfig && { ...(await isolatedEnv('helm3')), KUBECONFIG: kubeconfig }), ...settings.env },
    });
    return { ...result, records: normalise(result.records, names) };
  } finally {
    await cluster?.request('DELETE', `/api/v1/namespaces/${namespace}`);
  }
}

/** Each difference between the two runs that the playbook does not declare. */
export function compareRuns(ansible: Run, runbook: Run, settings: OracleSettings): string[] {
  const exits = Object.entries({ Ansible: ansible, runbook })
    .filter(([, { code }]) => code !== (settings.exit_code ?? 0))
    .map(([name, { code, errors }]) => `${name} exited with ${code}:\n${errors.slice(-2000)}`);
  const idle = ansible.records.length === 0 ? ['Ansible ran no task, so nothing was compared'] : [];
  return [...exits, ...idle, ...unexplained(ansible.records, runbook.records, settings)];
}

/** Plays a playbook under Ansible and then under runbook. */
export async function playBoth(playbook: string, options: ComparisonOptions = {}) {
  const server = await listen(routes(join(dirname(playbook), 'files')));
  try {
    const ansible = await playSide(runAnsible, playbook, server.url, options);
    return { ansible, runbook: await playSide(runRunbook, playbook, server.url, options) };
  } finally {
    server.close();
  }
}

export async function comparePlaybook(playbook: string, options: ComparisonOptions = {}): Promise<string[]> {
  const { ansible, runbook } = await playBoth(playbook, options);
  return compareRuns(ansible, runbook, settingsOf(playbook, options.core ?? REFERENCE_CORE));
}
