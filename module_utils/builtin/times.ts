import { ModuleError } from '../errors.ts';

/** Local time as Python prints it: `2026-01-02 03:04:05.678000`. */
export function formatLocalTime(milliseconds: number): string {
  const shifted = new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60_000);
  return shifted.toISOString().replace('T', ' ').replace('Z', '000');
}

/** A duration as Python prints it: `0:00:01.250000`. */
export function formatDelta(milliseconds: number): string {
  return `${Math.floor(milliseconds / 3_600_000)}${new Date(milliseconds).toISOString().slice(13, -1)}000`;
}

export function wholeSeconds(milliseconds: number): number {
  return Math.floor(milliseconds / 1000);
}

const directives: Readonly<Record<string, string>> = {
  Y: '(?<Y>\\d{4})',
  m: '(?<m>1[0-2]|0?[1-9])',
  d: '(?<d>3[01]|[12]\\d|0?[1-9])',
  H: '(?<H>2[0-3]|[01]?\\d)',
  M: '(?<M>[0-5]?\\d)',
  S: '(?<S>[0-5]?\\d)',
  '%': '%',
};

/** Seconds since the epoch of a local time written in a `strptime` format of numbers. */
export function parseLocalTime(text: string, format: string): number {
  const fail = (why: string): never => {
    throw new ModuleError(`Error while obtaining timestamp for time ${text} using format ${format}: ${why}`);
  };
  const used = new Set<string>();
  const source = format.replace(/%(.)|\W/g, (token, letter?: string) => {
    if (letter === undefined) return `\\${token}`;
    if (letter !== '%' && used.has(letter)) fail(`${token} is repeated`);
    used.add(letter);
    return directives[letter] ?? fail(`runbook supports only %Y, %m, %d, %H, %M and %S, not ${token}`);
  });
  const fields = new RegExp(`^${source}$`).exec(text)?.groups ?? fail('the time does not match the format');
  const { Y = 1900, m = 1, d = 1, H = 0, M = 0, S = 0 } = fields;
  const date = new Date(+Y, +m - 1, +d, +H, +M, +S);
  return date.getDate() === +d ? date.getTime() / 1000 : fail('the month has no such day');
}
