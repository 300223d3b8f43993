import { join } from 'node:path';
import { etcd, helm, kubernetesServer, type Tool } from '../../sandbox/tools/catalog.ts';
import { installTool } from '../../sandbox/tools/install.ts';
import { refuseInUnitTests } from './suite.ts';

/** The pinned programs of the tests and benchmarks, all from conda-forge. */
const tools = {
  helm3: { name: 'kubernetes-helm', version: '3.19.0', programs: ['helm'] },
  helm4: helm,
  kubectl: { name: 'kubernetes-client', version: kubernetesServer.version, programs: ['kubectl'] },
  kubelet: { name: 'kubernetes-node', version: kubernetesServer.version, programs: ['kubelet'] },
  kustomize: { name: 'kustomize', version: '5.8.1', programs: ['kustomize'] },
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
  etcd,
  kubernetes: kubernetesServer,
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;

/** The folder that holds a tool's programs, installed into runbook's cache on first use. */
export function toolFolder(name: ToolName): Promise<string> {
  refuseInUnitTests(name);
  return installTool(tools[name], { env: process.env, progress: (message) => console.error(message) });
}

/** The path of one of a tool's programs; by default its main one. */
export async function toolPath(name: ToolName, program = tools[name].programs[0]): Promise<string> {
  return join(await toolFolder(name), program);
}
