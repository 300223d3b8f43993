import type { Readable } from 'node:stream';

/** Calls `onLine` for each whole line. Unlike `readline`, it takes only a line feed for the end of one. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let unread = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = unread + lines[0];
    unread = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  });
}

const KEPT_CHARACTERS = 4000;

/** Gives a function for the last of what a stream has said, which explains why its process ended. */
export function keepTail(stream: Readable): () => string {
  let tail = '';
  stream.on('data', (text: Buffer | string) => {
    tail = (tail + text.toString()).slice(-KEPT_CHARACTERS);
  });
  return () => tail.trim();
}
