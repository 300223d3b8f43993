import { unpackedPackages } from '../../support/debian.ts';

/** Debian's container runtime. */
export function runtimeFolder(): Promise<string> {
  return unpackedPackages('container-runtime', ['containerd', 'runc', 'busybox-static', 'containernetworking-plugins']);
}
