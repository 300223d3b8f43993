import { printable } from '../views/style.ts';
import { flush, write } from './output.ts';

/** The lines that came from a pipe in one piece with an earlier answer. */
const unread: string[] = [];

/** Asks on stderr and reads one line from stdin. Gives `undefined` at the end of input, and throws on an interrupt. */
export async function readAnswer(question: string, echo: boolean, signal: AbortSignal): Promise<string | undefined> {
  const [{ createInterface }, { Writable }] = await Promise.all([import('node:readline'), import('node:stream')]);
  signal.throwIfAborted();
  if (process.stdin.readableEnded && unread.length === 0) return undefined;
  flush();
  const text = printable(question);
  const label = /\s$/.test(text) ? text : `${text}${/[:?]$/.test(text) ? '' : ':'} `;
  if (unread.length > 0) {
    write(process.stderr, `${label}\n`);
    return unread.shift();
  }
  const output = echo ? process.stderr : new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal: process.stdin.isTTY, signal });
  // In raw mode Ctrl-C is only a key.
  reader.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  if (!echo) write(process.stderr, label);
  await new Promise((resolve) => {
    reader.on('line', (line) => resolve(unread.push(line))).once('close', () => resolve(undefined));
    reader.setPrompt(label);
    reader.prompt();
  });
  reader.close();
  const answer = unread.shift();
  if (!echo || answer === undefined) write(process.stderr, '\n');
  signal.throwIfAborted();
  return answer;
}
