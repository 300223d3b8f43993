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
  readonly release?: {
    readonly origin: string;
    readonly systems: readonly string[];
    files(platform: Platform): ReleaseFile[];
  };
}

const KUBERNETES_VERSION = '1.34.3';
const KUBERNETES_PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
const ETCD_VERSION = '3.4.16';
const HELM_VERSION = '4.2.0';

export const kubernetesServer: Tool = {
  name: 'kubernetes-server',
  version: KUBERNETES_VERSION,
  programs: KUBERNETES_PROGRAMS,
  release: {
    origin: 'https://dl.k8s.io',
    systems: ['linux'],
    files: ({ os, arch }) =>
      KUBERNETES_PROGRAMS.map((program) => {
        const path = `release/v${KUBERNETES_VERSION}/bin/${os}/${arch}/${program}`;
        return { path, checksums: `${path}.sha256` };
      }),
  },
};

export const etcd: Tool = {
  name: 'etcd',
  version: ETCD_VERSION,
  programs: ['etcd'],
  release: {
    origin: 'https://github.com',
    systems: ['linux'],
    files: ({ os, arch }) => {
      const folder = `etcd-io/etcd/releases/download/v${ETCD_VERSION}`;
      return [{ path: `${folder}/etcd-v${ETCD_VERSION}-${os}-${arch}.tar.gz`, checksums: `${folder}/SHA256SUMS` }];
    },
  },
};

export const helm: Tool = {
  name: 'kubernetes-helm',
  version: HELM_VERSION,
  programs: ['helm'],
  release: {
    origin: 'https://get.helm.sh',
    systems: ['linux', 'darwin'],
    files: ({ os, arch }) => {
      const path = `helm-v${HELM_VERSION}-${os}-${arch}.tar.gz`;
      return [{ path, checksums: `${path}.sha256sum` }];
    },
  },
};
