import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { RunbookError } from '../../module_utils/errors.ts';
import { findProgram } from '../../module_utils/process.ts';
import {
  etcd,
  helm,
  helmOfVersion,
  kubernetesProgram,
  kubernetesServer,
  type Tool,
} from '../../sandbox/tools/catalog.ts';
import { installTool, isInstalled } from '../../sandbox/tools/install.ts';
import { tempFolder } from './folders.ts';
import { running, skip } from './skips.ts';
import { refuseInUnitTests } from './suite.ts';

/** The pinned programs of the tests and benchmarks. */
const tools = {
  helm3: helmOfVersion('3.19.0'),
  helm4: helm,
  kubectl: kubernetesProgram('kubernetes-client', ['kubectl'], ['linux', 'darwin']),
  kubelet: kubernetesProgram('kubernetes-node', ['kubelet'], ['linux']),
  kustomize: {
    name: 'kustomize',
    version: '5.8.1',
    programs: ['kustomize'],
    release: {
      origin: 'https://github.com',
      systems: ['linux', 'darwin'],
      files: ({ os, arch }) => {
        const folder = 'kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.8.1';
        return [{ path: `${folder}/kustomize_v5.8.1_${os}_${arch}.tar.gz`, checksums: `${folder}/checksums.txt` }];
      },
    },
  },
  helmfile: { name: 'helmfile', version: '1.5.2', programs: ['helmfile'] },
  minio: { name: 'minio-server', version: '2025.01.20.14.49.07', programs: ['minio'] },
  ansible: {
    name: 'ansible',
    version: '13.4.0',
    programs: ['ansible-playbook', 'ansible-doc', 'ansible-vault', 'python'],
    companions: ['ansible-core=2.20.3', 'python-kubernetes=35.0.0', 'jsonpatch', 'jmespath'],
  },
  ansible217: {
    name: 'ansible-core',
    version: '2.17.6',
    programs: ['ansible-playbook', 'python'],
    companions: ['python=3.11'],
  },
  voluptuous: { name: 'voluptuous', version: '0.16.0', programs: ['python'] },
  ruff: { name: 'ruff', version: '0.16.9', programs: ['ruff', 'mypy'], companions: ['mypy=2.3.0'] },
  etcd,
  kubernetes: kubernetesServer,
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;

const pythonPackage = (name: string, imports = 'ansible') => [
  'python',
  '-c',
  `import ${imports}, importlib.metadata as m; print(m.version('${name}'))`,
];

/** How to ask a copy on PATH for its version, and the answers with which the tests hold. */
const FITS: Partial<Record<ToolName, [command: string[], answer: RegExp]>> = {
  helm3: [['helm', 'version', '--short'], /^v3\.(19|[2-9]\d)\./],
  helm4: [['helm', 'version', '--short'], /^v4\./],
  kubectl: [['kubectl', 'version', '--client'], /Client Version: v1\.3[3-5]\./],
  kubelet: [['kubelet', '--version'], /v1\.34\./],
  kubernetes: [['kube-apiserver', '--version'], /v1\.34\./],
  etcd: [['etcd', '--version'], /etcd Version: 3\.[4-9]\./],
  kustomize: [['kustomize', 'version'], /^v5\./],
  helmfile: [['helmfile', '--version'], /version v?1\./],
  minio: [['minio', '--version'], /RELEASE\.202[5-9]/],
  // Results are compared with those of one exact release.
  ansible: [pythonPackage('ansible', 'kubernetes, jsonpatch, jmespath'), /^13\.4\.0$/m],
  ansible217: [pythonPackage('ansible-core'), /^2\.17\.6$/m],
};

/** The first folder of PATH that has all of the tool's programs, in a version that fits. */
export function fittingFolder(name: ToolName, path = process.env.PATH ?? ''): string | undefined {
  if (!FITS[name]) return undefined;
  const [[program, ...args], answer] = FITS[name];
  return path.split(delimiter).find((folder) => {
    if (!tools[name].programs.every((each) => findProgram(each, { PATH: folder }))) return false;
    const env = { PATH: path, HOME: tempFolder() };
    return answer.test(spawnSync(join(folder, program), args, { env, encoding: 'utf8' }).stdout ?? '');
  });
}

async function provide(name: ToolName): Promise<string> {
  const { env } = process;
  const onPath = isInstalled(tools[name], env) ? undefined : fittingFolder(name);
  if (onPath) return onPath;
  const progress = (message: string) => {
    // A download takes as long as the line needs.
    running.step?.timeout(0);
    console.error(message);
  };
  return installTool(tools[name], { env, progress }).catch((error) => {
    if (!(error instanceof RunbookError)) throw error;
    return skip(`no fitting ${tools[name].programs[0]} is on PATH. ${error.message}`);
  });
}

const provided = new Map<ToolName, Promise<string>>();

/** The folder that holds a tool's programs: in runbook's cache, on PATH, or installed now. Failing that, it skips. */
export function toolFolder(name: ToolName): Promise<string> {
  refuseInUnitTests(name);
  if (!provided.has(name)) provided.set(name, provide(name));
  return provided.get(name);
}

/** The path of one of a tool's programs; by default its main one. */
export async function toolPath(name: ToolName, program = tools[name].programs[0]): Promise<string> {
  return join(await toolFolder(name), program);
}
