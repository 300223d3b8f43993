import { compactJson } from '../module_utils/json.ts';
import { unicodeEscape } from '../module_utils/python/json.ts';
import type { RunEvent } from '../runner/events.ts';

/** One event as one line. JSON leaves a few controls and line separators raw; a terminal or a line reader would act on them. */
export function jsonLine(event: RunEvent): string {
  return `${compactJson(event).replace(/[\u007f-\u009f\u2028\u2029]/g, unicodeEscape)}\n`;
}
