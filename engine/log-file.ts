/** `log_path`: a line in a file for each event, masked as it is everywhere. */
import { appendFileSync } from 'node:fs';
import { errorMessage } from '../module_utils/errors.ts';
import { compactJson } from '../module_utils/json.ts';
import type { Session } from './session.ts';

export function logTo(path: string, session: Session, warn: (message: string) => void): void {
  let isWritable = true;
  session.listen((event) => {
    if (!isWritable) return;
    const shown = event.type === 'task_complete' && (event.show_result || event.status === 'failed');
    const text = shown ? `${event['@message']} => ${compactJson(event.result)}` : event['@message'].trim();
    try {
      const line = `${event['@timestamp']} p=${process.pid} n=runbook ${event['@level'].toUpperCase()}| ${text}\n`;
      appendFileSync(path, line, { mode: 0o600 });
    } catch (error) {
      isWritable = false;
      warn(`The log file cannot be written: ${errorMessage(error)}`);
    }
  });
}
