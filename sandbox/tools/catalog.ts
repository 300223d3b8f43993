/** An operating system and a processor, named as Go's release files name them. */
export interface Platform {
  readonly os: string;
  readonly arch: string;
}

/** A file that a program's makers publish. Both paths are below the tool's `origin`. */
export interface ReleaseFile {
  readonly path: string;
  readonly checksums: string;
}

export interface Tool {
  /** The conda-forge package. */
  readonly name: string;
  readonly version: string;
  readonly programs: readonly string[];
  /** More conda-forge packages that must live beside it. */
  readonly companions?: readonly string[];
  /** The platforms that conda-forge builds it for, as `os/arch`. Absent when it has them all. */
  readonly condaPlatforms?: readonly string[];
  /** What to use where it cannot be had. */
  readonly instead?: string;
  readonly release?: {
    readonly origin: string;
    readonly systems: readonly string[];
    files(platform: Platform): ReleaseFile[];
  };
}

export const thisPlatform: Platform = { os: process.platform, arch: process.arch.replace('x64', 'amd64') };

const KUBERNETES_VERSION = '1.34.3';

export function kubernetesProgram(name: string, programs: readonly string[], systems: readonly string[]): Tool {
  const files = ({ os, arch }: Platform): ReleaseFile[] =>
    programs.map((program) => {
      const path = `release/v${KUBERNETES_VERSION}/bin/${os}/${arch}/${program}`;
      return { path, checksums: `${path}.sha256` };
    });
  return { name, version: KUBERNETES_VERSION, programs, release: { origin: 'https://dl.k8s.io', systems, files } };
}

export const kubernetesServer: Tool = {
  ...kubernetesProgram('kubernetes-server', ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'], ['linux']),
  condaPlatforms: ['linux/amd64', 'darwin/arm64'],
  instead: 'Start a cluster with kind, k3d, minikube or Docker Desktop, and run on it without --sandbox.',
};

export function etcdFor(platform: Platform): Tool {
  // 3.4 has no build for Apple silicon.
  const version = platform.os === 'darwin' && platform.arch === 'arm64' ? '3.5.21' : '3.4.16';
  const folder = `etcd-io/etcd/releases/download/v${version}`;
  const files = ({ os, arch }: Platform): ReleaseFile[] => {
    const archive = `etcd-v${version}-${os}-${arch}.${os === 'darwin' ? 'zip' : 'tar.gz'}`;
    return [{ path: `${folder}/${archive}`, checksums: `${folder}/SHA256SUMS` }];
  };
  return {
    name: 'etcd',
    version,
    programs: ['etcd'],
    condaPlatforms: ['linux/amd64', 'darwin/amd64'],
    release: { origin: 'https://github.com', systems: ['linux', 'darwin'], files },
  };
}

export const etcd: Tool = etcdFor(thisPlatform);

export function helmOfVersion(version: string): Tool {
  const files = ({ os, arch }: Platform): ReleaseFile[] => {
    const path = `helm-v${version}-${os}-${arch}.tar.gz`;
    return [{ path, checksums: `${path}.sha256sum` }];
  };
  return {
    name: 'kubernetes-helm',
    version,
    programs: ['helm'],
    release: { origin: 'https://get.helm.sh', systems: ['linux', 'darwin'], files },
  };
}

export const helm: Tool = helmOfVersion('4.2.0');

export type Source = 'conda-forge' | 'makers';

/** Who publishes the tool for a platform, in the order in which they are tried. */
export function sourcesOf({ condaPlatforms, release }: Tool, { os, arch }: Platform): Source[] {
  const sources: Source[] = [];
  if (condaPlatforms?.includes(`${os}/${arch}`) ?? true) sources.push('conda-forge');
  if (release?.systems.includes(os)) sources.push('makers');
  return sources;
}
