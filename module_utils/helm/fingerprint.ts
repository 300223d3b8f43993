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
}

const VERSION_1 = /^runbook:v1 chart=([\da-f]{32}) source=([\da-f]{32}) flags=([\da-f]{32})$/;

export function formatFingerprint({ chart, source, flags }: Fingerprint): string {
  return `runbook:v1 chart=${chart} source=${source} flags=${flags}`;
}

/** Any other text, a later version's included, gives `undefined`: the release is then compared as another tool's is. */
export function parseFingerprint(text: string | undefined): Fingerprint | undefined {
  const [, chart, source, flags] = VERSION_1.exec(text ?? '') ?? [];
  return chart && source && flags ? { chart, source, flags } : undefined;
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
