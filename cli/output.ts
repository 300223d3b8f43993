import { fstatSync } from 'node:fs';
import { uptime } from '../module_utils/clock.ts';
import { errorCode, errorMessage } from '../module_utils/errors.ts';

type Stream = typeof process.stdout | typeof process.stderr;

const watched = new Set<Stream>();
const broken = new Set<Stream>();
const lost = new AbortController();

/** Aborts, with the system error as its reason, once stdout cannot be written: a closed pipe or a full disk. */
export const outputLost: AbortSignal = lost.signal;

function giveUp(stream: Stream, error: unknown): void {
  if (broken.has(stream)) return;
  broken.add(stream);
  if (stream !== process.stdout) return;
  // A reader that has seen enough, such as `head`, needs no message.
  if (errorCode(error) !== 'EPIPE') printError(`Could not write the output: ${errorMessage(error)}`);
  lost.abort(error);
}

/** A write wakes the pipe's reader, which costs more than a small task. So stdout gets at most one in this time. */
const BURST_MS = 10;
let burstEnds = 0;
let held = '';
let release: NodeJS.Timeout | undefined;
process.on('exit', flush);

/** Sends what a burst of output has held back. */
export function flush(): void {
  const text = held;
  held = '';
  clearTimeout(release);
  release = undefined;
  if (text === '') return;
  send(process.stdout, text);
  burstEnds = uptime() + BURST_MS;
}

/** How long an exit that cannot wait still gives a slow reader. */
const DRAIN_MS = 1000;

/** `process.exit` would drop what a pipe has not taken yet, and the recap is the last of it. */
export function exitAfterOutput(code: number): void {
  flush();
  if (broken.has(process.stdout) || process.stdout.writableLength === 0) process.exit(code);
  process.stdout.write('', () => process.exit(code));
  setTimeout(() => process.exit(code), DRAIN_MS);
}

/** As under `2>&1 | less`: a line on stderr would overtake, or land inside, those that wait for the reader. */
function wouldOvertakeStdout(): boolean {
  if (broken.has(process.stdout) || process.stdout.writableLength === 0) return false;
  const [out, error] = [fstatSync(1), fstatSync(2)];
  return out.dev === error.dev && out.ino === error.ino;
}

/** Never throws. After a failure, the stream is left alone. */
export function write(stream: Stream, text: string): void {
  if (stream !== process.stdout || stream.isTTY) {
    flush();
    return send(wouldOvertakeStdout() ? process.stdout : stream, text);
  }
  held += text;
  if (uptime() >= burstEnds) flush();
  else release ??= setTimeout(flush, BURST_MS);
}

function send(stream: Stream, text: string): void {
  if (broken.has(stream)) return;
  if (!watched.has(stream)) watched.add(stream.on('error', (error) => giveUp(stream, error)));
  try {
    stream.write(text);
    // The event comes a tick later, when the next task may have started.
    if (stream.errored) giveUp(stream, stream.errored);
  } catch (error) {
    giveUp(stream, error);
  }
}

export function print(text: string): void {
  write(process.stdout, `${text}\n`);
}

export function printError(text: string): void {
  write(process.stderr, `${text}\n`);
}

export function isTerminal(stream: Stream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

export function useColour(stream: Stream): boolean {
  const { FORCE_COLOR, NO_COLOR, ANSIBLE_FORCE_COLOR = '', ANSIBLE_NOCOLOR = '' } = process.env;
  const isOn = (value: string): boolean => /^(?:1|true|yes|on)$/i.test(value);
  if (FORCE_COLOR) return FORCE_COLOR !== '0' && FORCE_COLOR !== 'false';
  if (NO_COLOR || isOn(ANSIBLE_NOCOLOR)) return false;
  return isOn(ANSIBLE_FORCE_COLOR) || isTerminal(stream);
}
