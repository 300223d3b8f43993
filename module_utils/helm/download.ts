import { join } from 'node:path';
import type { Environment } from '../files.ts';
import type { RunContext } from '../module.ts';
import { type Flags, type Helm, helmFailure, type Invocation, type HelmOutput } from './binary.ts';
import { type Credentials, catchUpRepositories, findRepository, splitCredentials } from './repositories.ts';
import { asText } from './tree.ts';

/** A chart that is not on this machine. The URLs hold no credentials. */
export interface RemoteChart extends Credentials {
  /** A name in `repoUrl`, `repository/name`, or an http or oci URL. */
  readonly ref: string;
  readonly repoUrl?: string | undefined;
  readonly version?: string | undefined;
  /** Flags of `helm pull` that say how to reach it. */
  readonly transport: Flags;
}

const PRIVATE_REPOSITORY = 'runbook';

export function remoteChart(given: RemoteChart, context: RunContext): RemoteChart {
  const ref = splitCredentials(given.ref, context);
  const repo = given.repoUrl ? splitCredentials(given.repoUrl, context) : undefined;
  const { username, password } = [given, repo, ref].find((holder) => holder?.username) ?? {};
  // With an OCI registry as the repository, the chart is a path below it.
  const address = repo?.url.startsWith('oci://')
    ? { ref: `${repo.url.replace(/\/$/, '')}/${ref.url}`, repoUrl: undefined }
    : { ref: ref.url, repoUrl: repo?.url };
  return { ...given, ...address, version: given.version || undefined, username, password };
}

/** The command as a person would type it, without credentials. */
export function pullInvocation({ ref, repoUrl, version, transport }: RemoteChart, flags: Flags): Invocation {
  return { verb: 'pull', operands: [ref], flags: { version, repo: repoUrl, ...transport, ...flags } };
}

/** Since Helm 3.18, Docker Hub's credentials are kept under this name. */
export function credentialKey(host: string): string {
  return /^(?:registry-1\.)?docker\.io$/.test(host) ? 'https://index.docker.io/v1/' : host;
}

function registryLogin(helm: Helm, { ref, username, password }: RemoteChart): Environment {
  const auth = Buffer.from(`${username}:${password}`).toString('base64');
  const host = ref.split('/')[2] ?? '';
  const auths = { [host]: { auth }, [credentialKey(host)]: { auth } };
  return { HELM_REGISTRY_CONFIG: helm.scratch.file('config.json', JSON.stringify({ auths })) };
}

/** `helm pull` takes a password only as an argument, so one goes into a private list of repositories instead. */
async function authenticatedPull(
  helm: Helm,
  chart: RemoteChart,
  flags: Flags,
  context: RunContext,
): Promise<Invocation> {
  const plain = pullInvocation(chart, flags);
  if (!chart.username) return plain;
  if (chart.ref.startsWith('oci://')) return { ...plain, env: registryLogin(helm, chart) };
  const isUrl = chart.ref.includes('://');
  const [alias = '', name = chart.ref] = chart.repoUrl || isUrl ? [] : chart.ref.split('/');
  const url = isUrl ? new URL('.', chart.ref).href : (chart.repoUrl ?? asText(findRepository(alias, context)?.url));
  if (url === '') return plain;
  const { transport, username, password } = chart;
  const entry = {
    name: PRIVATE_REPOSITORY,
    url,
    username,
    password,
    caFile: transport['ca-file'],
    certFile: transport['cert-file'],
    keyFile: transport['key-file'],
    insecure_skip_tls_verify: transport['insecure-skip-tls-verify'],
    pass_credentials_all: transport['pass-credentials'],
  };
  const folder = helm.scratch.folder();
  helm.scratch.file('repositories.yaml', JSON.stringify({ repositories: [entry] }), folder);
  const env = { HELM_REPOSITORY_CONFIG: join(folder, 'repositories.yaml'), HELM_REPOSITORY_CACHE: folder };
  if (isUrl) {
    // Helm gives a URL the credentials of the repository whose index lists it.
    const entries = { chart: [{ apiVersion: 'v2', name: 'chart', version: '0.0.0', urls: [chart.ref] }] };
    helm.scratch.file(`${PRIVATE_REPOSITORY}-index.yaml`, JSON.stringify({ apiVersion: 'v1', entries }), folder);
    return { ...plain, env };
  }
  await helm.run({ verb: 'repo update', env });
  return { ...pullInvocation({ ...chart, ref: `${PRIVATE_REPOSITORY}/${name}`, repoUrl: undefined }, flags), env };
}

const LOOPBACK = /^(?:oci:\/\/)?(?:localhost|127(?:\.\d+){3}|\[::1\])(?:[:/]|$)/;

/** Helm 3 falls back to plain HTTP by itself. Helm 4 is made to, but only for a registry on this machine. */
export async function runAgainstRegistry(helm: Helm, invocation: Invocation, address: string): Promise<HelmOutput> {
  const outcome = await helm.attempt(invocation);
  if (outcome.rc === 0) return outcome;
  if (!outcome.stderr.includes('server gave HTTP response to HTTPS client')) throw helmFailure(outcome);
  if (!LOOPBACK.test(address))
    throw helmFailure(outcome, { hint: 'If the registry has no TLS, set plain_http: true.' });
  return helm.run({ ...invocation, flags: { ...invocation.flags, 'plain-http': true } });
}

export async function pull(helm: Helm, chart: RemoteChart, flags: Flags, context: RunContext): Promise<HelmOutput> {
  if (!chart.repoUrl && !chart.ref.includes('://')) await catchUpRepositories(helm, context);
  return runAgainstRegistry(helm, await authenticatedPull(helm, chart, flags, context), chart.ref);
}
