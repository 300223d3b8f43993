/** One set of options, as the flags that give it the same meaning on Helm 3 and Helm 4. */
import { resolve } from 'node:path';
import { RunbookError } from '../errors.ts';
import { type Environment, isFile } from '../files.ts';
import { valueAt } from '../k8s/objects.ts';
import type { RunContext } from '../module.ts';
import { findProgram } from '../process.ts';
import type { Params } from '../spec/types.ts';
import { type Dict, dictFrom, isDict, type Value } from '../values.ts';
import type { Flags, HelmVersion, Invocation } from './binary.ts';
import type { Release } from './release.ts';
import type { Site } from './site.ts';
import type { ChartSource } from './source.ts';
import type { deploySpec } from './spec.ts';
import { type Values, valuesArguments } from './values.ts';

export type DeployParams = Params<typeof deploySpec>;

/** What a task asks of a release, and what the cluster has. */
export interface Request {
  readonly site: Site;
  readonly params: DeployParams;
  readonly source: ChartSource;
  readonly values: Values;
  readonly current: Release | undefined;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const DURATION_PART = /(\d*\.?\d+)(ns|us|\u00b5s|ms|s|m|h)/g;
const HELM_DEFAULT_TIMEOUT = '5m';

/** A Go duration. A bare number, which Helm refuses, is taken as seconds. */
export function timeoutOf(
  params: Partial<Pick<DeployParams, 'timeout' | 'wait_timeout' | 'wait'>>,
): string | undefined {
  const given = params.timeout || (params.wait ? params.wait_timeout : undefined);
  if (!given) return undefined;
  if (/^\d+$/.test(given)) return `${given}s`;
  if (given.replace(DURATION_PART, '') === '') return given;
  throw new RunbookError(`The timeout '${given}' is not a duration`, { hint: 'Write it as 90s, 10m or 1h30m.' });
}

export function timeoutSeconds(params: DeployParams): number {
  const parts = [...(timeoutOf(params) ?? HELM_DEFAULT_TIMEOUT).matchAll(DURATION_PART)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 0), 0);
}

/** Helm 4's own way of waiting judges other things, and would time out on releases that Helm 3 accepts. */
export function waitFlag(wait: boolean, major: number): Flags {
  return { wait: wait && (major >= 4 ? 'legacy' : true) };
}

export function isInstalled(release: Release | undefined): release is Release {
  return release !== undefined && release.status !== 'uninstalled';
}

/** Helm 4 takes only a plugin, so a program is wrapped in a temporary one. Any other name is left to be a plugin's. */
function postRenderer(
  { site, params }: Request,
  major: number,
  context: RunContext,
): { flags: Flags; env: Environment } {
  const given = params.post_renderer;
  const command = given && (given.includes('/') ? resolve(context.cwd, given) : findProgram(given, context.env));
  if (command && !isFile(command))
    throw new RunbookError(`The post_renderer ${command} was not found`, { notFound: true });
  if (!command || major < 4) return { flags: { 'post-renderer': given || undefined }, env: {} };
  const name = 'runbook-post-renderer';
  // Helm splits a plugin's command at spaces and expands variables in it, so the path travels in the environment.
  const runtimeConfig = { platformCommand: [{ command: 'env', args: ['$RUNBOOK_POST_RENDERER'] }] };
  const plugin = {
    apiVersion: 'v1',
    type: 'postrenderer/v1',
    name,
    version: '1.0.0',
    runtime: 'subprocess',
    runtimeConfig,
  };
  const manifest = site.helm.scratch.file('plugin/plugin.yaml', JSON.stringify(plugin));
  return {
    flags: { 'post-renderer': name },
    env: { HELM_PLUGINS: resolve(manifest, '../..'), RUNBOOK_POST_RENDERER: command },
  };
}

/** Under `reuse_values`, a null that is sent again removes the stored null, and the next run would put it back. */
function valuesToSend({ params, values, current }: Request): Values {
  if (!isInstalled(current) || params.reset_values || !(params.reuse_values || params.reset_then_reuse_values))
    return values;
  const withoutRepeats = (given: Dict, stored: Value | undefined): Dict =>
    dictFrom(
      Object.entries(given)
        .filter(([key, value]) => value !== null || valueAt(stored, key) !== null)
        .map(([key, value]) => [key, isDict(value) ? withoutRepeats(value, valueAt(stored, key)) : value]),
    );
  return { ...values, merged: withoutRepeats(values.merged, current.values) };
}

/** What decides the manifest, for an install, an upgrade and `helm template` alike. */
export async function renderCommand(request: Request, verb: string, chart: string): Promise<Invocation> {
  const { site, params, source } = request;
  const { flags, input } = valuesArguments(valuesToSend(request));
  const renderer = postRenderer(request, (await site.helm.version()).major, site.client.context);
  return site.aim({
    verb,
    operands: [site.ref.name, chart],
    flags: {
      ...flags,
      ...renderer.flags,
      'skip-schema-validation': params.skip_schema_validation,
      'plain-http': source.transport['plain-http'],
      'insecure-skip-tls-verify': source.transport['insecure-skip-tls-verify'],
    },
    env: renderer.env,
    input,
  });
}

/** Unless it is asked for, a release does not begin to apply on the server, where a hand edit or an unknown field fails it. */
function appliesOnServer({ params, current }: Request): boolean {
  const { server_side: asked, force_conflicts: forcesConflicts } = params;
  if (asked === 'true' || asked === 'false') return asked === 'true';
  return isInstalled(current) ? current.serverSide && !params.force : asked === 'auto' || forcesConflicts;
}

function writeFlags(request: Request, { major, text }: HelmVersion): Flags {
  const { params, current } = request;
  const force = params.force && isInstalled(current);
  if (major < 4) {
    const option = params.server_side === 'true' ? 'server_side' : params.force_conflicts && 'force_conflicts';
    if (option) throw new RunbookError(`${option} requires helm >= 4.0.0, current version is ${text}`);
    return { force, atomic: params.atomic };
  }
  const serverSide = appliesOnServer(request);
  return {
    'server-side': String(serverSide),
    // A task that says nothing of it gets what Helm 3 does, which is to overwrite a hand edit.
    'force-conflicts': serverSide && (params.force_conflicts || params.server_side === undefined),
    'force-replace': force,
    'rollback-on-failure': params.atomic,
  };
}

export async function deployCommand(request: Request, chart: string, more: Flags): Promise<Invocation> {
  const { site, params, current } = request;
  const version = await site.helm.version();
  const waits = params.wait || params.atomic;
  // `install --replace` fails on a release that is in use, where an upgrade is what was meant.
  const replaces = params.replace && !isInstalled(current);
  const command = await renderCommand(request, replaces ? 'install' : 'upgrade -i', chart);
  const history: Flags = replaces
    ? { replace: true, 'dependency-update': params.dependency_update && request.source.type === 'remote' }
    : {
        'reset-values': params.reset_values,
        'reuse-values': params.reuse_values === undefined ? undefined : params.reuse_values ? 'True' : 'False',
        'reset-then-reuse-values': params.reset_then_reuse_values,
        'cleanup-on-fail': params.cleanup_on_fail,
        'history-max': params.history_max,
      };
  const flags = {
    ...history,
    ...command.flags,
    ...waitFlag(waits, version.major),
    'wait-for-jobs': waits && params.wait_for_jobs,
    ...writeFlags(request, version),
    timeout: timeoutOf(params),
    'create-namespace': params.create_namespace,
    'no-hooks': params.disable_hook,
    'skip-crds': params.skip_crds,
    'take-ownership': params.take_ownership,
  };
  return { ...command, flags: { ...flags, ...more } };
}
