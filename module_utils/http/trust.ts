/** Node ignores the system's trust store, which is where a company's own authority is installed. */
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Environment, isFile, isFolder } from '../files.ts';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

export function systemBundle(): string | undefined {
  return SYSTEM_BUNDLES.find(isFile);
}

/** The files and folders of further authorities that the environment names. */
export function trustPaths(env: Environment): string[] {
  const paths = [env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, ...(env.SSL_CERT_DIR?.split(delimiter) ?? [])];
  return paths.flatMap((path) => path || []);
}

/** As Go does, it passes over a file that is missing or that only root may read. */
function readIfAllowed(path: string): string[] {
  try {
    if (!isFolder(path)) return [readFileSync(path, 'utf8')];
    return readdirSync(path)
      .map((name) => join(path, name))
      .filter(isFile)
      .flatMap(readIfAllowed);
  } catch {
    return [];
  }
}

/** PEM texts of the system's authorities, and of those in `paths`. */
export function systemAuthorities(paths: readonly string[]): string[] {
  const tls = process.getBuiltinModule('node:tls') as typeof import('node:tls') & {
    /** Since Node 22.15. It reads the keychain of macOS. */
    getCACertificates?(store: 'system'): string[];
  };
  const bundle = systemBundle();
  const system = bundle
    ? readIfAllowed(bundle)
    : [...tls.rootCertificates, ...(tls.getCACertificates?.('system') ?? [])];
  return [...system, ...paths.flatMap(readIfAllowed)];
}
