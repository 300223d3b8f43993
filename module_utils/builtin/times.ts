import { ModuleError } from '../errors.ts';
import { parseTime } from '../python/strptime.ts';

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

/** Seconds since the epoch of a local time written in a `strptime` format. */
export function parseLocalTime(text: string, format: string): number {
  const fail = (why: string): never => {
    throw new ModuleError(`Error while obtaining timestamp for time ${text} using format ${format}: ${why}`);
  };
  const { fields, laterDays } = parseTime(text, format, fail);
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0] = fields;
  if (new Date(year, month - 1, day).getDate() !== day) fail('the month has no such day');
  return new Date(year, month - 1, day + laterDays, hour, minute, second).getTime() / 1000;
}
