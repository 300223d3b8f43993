import { createHash } from 'node:crypto';
import { type Dict, dictFrom, isDict, type Value } from '../values.ts';
import { type ChartFiles, chartMetadata } from './chart.ts';
import { canonical } from './tree.ts';

/**
 * What went into a revision that Helm does not store. It is a stored format: docs/helm.md defines it, and a change to
 * any digest needs a new version. No value is part of it, since Helm stores those and they are compared directly.
 */
export interface Fingerprint {
  /** Every file of the chart and its subcharts. */
  readonly chart: string;
  /** Where a downloaded chart came from. */
  readonly source: string;
  /** The options that affect rendering. */
  readonly flags: string;
  /** Version 2 adds it. Version 1 is still written for a chart whose stored files show that it reads none of this. */
  readonly cluster?: ClusterDigests | undefined;
}

/** What the chart read of the cluster through `.Capabilities`. Each is `UNREAD` if the chart does not ask for it. */
export interface ClusterDigests {
  readonly kube: string;
  readonly apis: string;
}

export const UNREAD = 'none';

const VERSION_1 = /^runbook:v1 chart=([\da-f]{32}) source=([\da-f]{32}) flags=([\da-f]{32})$/;
const VERSION_2 =
  /^runbook:v2 chart=([\da-f]{32}) source=([\da-f]{32}) flags=([\da-f]{32}) kube=([\da-f]{32}|none) apis=([\da-f]{32}|none)$/;

export function formatFingerprint({ chart, source, flags, cluster }: Fingerprint): string {
  const inputs = `chart=${chart} source=${source} flags=${flags}`;
  return cluster ? `runbook:v2 ${inputs} kube=${cluster.kube} apis=${cluster.apis}` : `runbook:v1 ${inputs}`;
}

/** Any other text, a later version's included, gives `undefined`: the release is then compared as another tool's is. */
export function parseFingerprint(text = ''): Fingerprint | undefined {
  const [, chart, source, flags, kube, apis] = VERSION_1.exec(text) ?? VERSION_2.exec(text) ?? [];
  if (!chart || !source || !flags) return undefined;
  return kube && apis ? { chart, source, flags, cluster: { kube, apis } } : { chart, source, flags };
}

function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

export function digestOf(facts: Dict): string {
  return digest(canonical(facts));
}

function withoutBlanks(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isDict(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => !['""', 'null', '[]', '{}'].includes(canonical(item)));
  return dictFrom(filled.map(([key, item]) => [key, withoutBlanks(item)]));
}

/** Packing a chart rewrites its Chart.yaml and stamps its lock file, so a folder and its archive give one digest. */
export function digestChart(files: ChartFiles): string {
  const digests = [...files].flatMap(([path, content]): [string, string][] => {
    const name = path.replace(/^(?:charts\/[^/]+\/)+/, '');
    if (name === 'Chart.lock' || name === 'requirements.lock') return [];
    return [[path, digest(name === 'Chart.yaml' ? canonical(withoutBlanks(chartMetadata(files, path))) : content)]];
  });
  return digestOf(dictFrom(digests));
}
