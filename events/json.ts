import { compactJson } from '../module_utils/json.ts';
import { unicodeEscape } from '../module_utils/python/json.ts';

/** One event, or one entry of a log, as one line. JSON leaves a few controls and line separators raw; a terminal or a line reader would act on them. */
export function jsonLine(event: object): string {
  const line = compactJson(event).replace(/[\u007f-\u009f\u2028\u2029]/g, unicodeEscape);
  // Bytes that are not text travel as half characters, which strict readers refuse.
  return `${line.includes('\\ud') ? line.replace(/(\\\\)|\\ud[89a-f]../g, (_half, backslash?: string) => backslash ?? '\ufffd') : line}\n`;
}
