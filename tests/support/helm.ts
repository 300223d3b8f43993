import { execFile } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '../../module_utils/package-root.ts';
import { isolatedEnv, type TestCluster, testCluster } from './cluster.ts';
import { tempFolder } from './folders.ts';
import { playTasks, succeeded } from './play.ts';
import { toolPath } from './tools.ts';

export const helmVersions = ['helm3', 'helm4'] as const;
export type HelmVersion = (typeof helmVersions)[number];

type Step = (this: Mocha.Context) => unknown;
interface Suite {
  readonly before: (step: Step) => void;
  readonly after: (step: Step) => void;
  readonly it: (title: string, step: Step) => void;
}

/** Runs each test under both versions at once, as most of its time goes in waiting for helm. A failure names its version. */
export function describeOnBothHelms(title: string, define: (version: HelmVersion, suite: Suite) => void): void {
  const sides = helmVersions.map((version) => {
    const steps: { step: Step; declare: (both: Mocha.AsyncFunc) => void }[] = [];
    define(version, {
      before: (step) => void steps.push({ step, declare: (both) => before(both) }),
      after: (step) => void steps.push({ step, declare: (both) => after(both) }),
      it: (name, step) => void steps.push({ step, declare: (both) => it(name, both) }),
    });
    return steps;
  });
  describe(`${title} (${helmVersions.join(' and ')})`, () => {
    for (const [index, { declare }] of sides[0]!.entries()) {
      declare(async function () {
        const outcomes = await Promise.allSettled(sides.map(async (steps) => steps[index]!.step.call(this)));
        for (const [side, outcome] of outcomes.entries()) {
          if (outcome.status === 'fulfilled') continue;
          outcome.reason.message = `${helmVersions[side]}: ${outcome.reason.message}`;
          throw outcome.reason;
        }
      });
    }
  });
}

/** A small chart whose one ConfigMap shows its values. `files` are added to it. */
export function noteChart(files: Record<string, string> = {}, version = '0.1.0'): string {
  return tempFolder({
    'Chart.yaml': `apiVersion: v2\nname: note\nversion: ${version}\n`,
    'values.yaml': 'note:\n  colour: grey\n  size: small\n',
    'templates/note.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
{{- range $key, $value := .Values.note }}
  {{ $key }}: {{ $value | quote }}
{{- end }}
`,
    ...files,
  });
}

/** A copy of the Harbor-like chart, free to edit. */
export function depotChart(): string {
  const copy = join(tempFolder(), 'depot');
  cpSync(join(packageRoot, 'tests/fixtures/charts/depot'), copy, { recursive: true });
  return copy;
}

export function edit(path: string, from: string | RegExp, to: string): void {
  const before = readFileSync(path, 'utf8');
  const after = before.replace(from, to);
  if (after === before) throw new Error(`${path} does not hold ${from}`);
  writeFileSync(path, after);
}

export function script(body: string, name = 'script'): string {
  const path = join(tempFolder({ [name]: `#!/bin/sh\n${body}\n` }), name);
  chmodSync(path, 0o755);
  return path;
}

/** The real helm of one version with folders of its own, behind a script that notes how runbook calls it. */
export async function helmTools(version: HelmVersion, more: Record<string, string> = {}) {
  const binary = await toolPath(version);
  const log = join(tempFolder(), 'calls');
  const spy = script(`echo "$*" >> '${log}'\nexec '${binary}' "$@"`, 'helm');
  const base = await isolatedEnv(version);
  const env: Record<string, string> = { ...base, PATH: [join(spy, '..'), base.PATH].join(delimiter), ...more };
  const attempt = async (module: string, args: object, options: any = {}) => {
    rmSync(log, { force: true });
    const run = await playTasks([{ name: 'it', [module]: args }], { ...options, env: { ...env, ...options.env } });
    const calls = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [];
    return { ...run.task('it'), run, calls } as { status: string; result: any; run: typeof run; calls: string[] };
  };
  return {
    binary,
    env,
    /** Runs helm itself, as a user or another tool would. */
    cli: async (...args: string[]) => (await promisify(execFile)(binary, args, { env })).stdout,
    /** One task, which may fail. `calls` holds the arguments of each helm process that it started. */
    attempt,
    task: async (module: string, args: object, options: any = {}) => {
      const done = await attempt(module, args, options);
      succeeded(done.run);
      return done;
    },
  };
}

/** The same, with a namespace on the test cluster. */
export async function helmBench(version: HelmVersion) {
  const cluster: TestCluster = await testCluster();
  const namespace = await cluster.namespace('helm');
  const tools = await helmTools(version, { KUBECONFIG: cluster.kubeconfig, HELM_NAMESPACE: namespace });
  const path = (plural: string, name: string) => {
    const group = { deployments: 'apis/apps/v1', statefulsets: 'apis/apps/v1' }[plural] ?? 'api/v1';
    return `/${group}/namespaces/${namespace}/${plural}/${name}`;
  };
  return {
    ...tools,
    cluster,
    namespace,
    path,
    get: (plural: string, name: string) => cluster.get(path(plural, name)),
    helm: (args: object, options?: any) => tools.task('helm', { namespace, ...args }, options),
    tryHelm: (args: object, options?: any) => tools.attempt('helm', { namespace, ...args }, options),
  };
}

export type HelmBench = Awaited<ReturnType<typeof helmBench>>;
export type HelmTools = Awaited<ReturnType<typeof helmTools>>;
