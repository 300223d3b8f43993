const MILLISECONDS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  '\u00b5s': 1e-3,
  '\u03bcs': 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};

const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|[u\u00b5\u03bcm]s|[smh])/gy;

export const DURATION_HINT = 'Write it with units, as in 30s, 5m or 1h30m.';

/** The milliseconds of a duration as Go writes it, such as `1h30m`; `undefined` for any other text. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0;
  const parts = [...unsigned.matchAll(PART)];
  if (unsigned === '' || parts.map(([whole]) => whole).join('') !== unsigned) return undefined;
  const total = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (MILLISECONDS[unit] ?? 0), 0);
  return text.startsWith('-') ? -total : total;
}
