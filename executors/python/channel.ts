/** One conversation with a process of the worker. It serves one request at a time. See runbook_worker/channel.py. */
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { readLines } from '../lines.ts';

export type NoteKind = 'warning' | 'log' | 'secret' | 'reset';

/** Serves what Python asks and tells while it works on a request. */
export interface Listener {
  answer?(question: string, args: string[]): Promise<unknown>;
  note?(kind: NoteKind, text: string): void;
}

interface Message {
  readonly result?: unknown;
  readonly error?: string;
  readonly traceback?: string;
  readonly question?: string;
  readonly args?: string[];
  readonly note?: NoteKind | 'pid';
  readonly text?: string;
}

interface Pending {
  readonly listener: Listener;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

export class Channel {
  /** Of a fork, which leads a process group. */
  pid: number | undefined;
  isOpen = true;
  /** What this process has been told so far: how many plugin folders, and which environment. */
  folders = 0;
  env: object | undefined;
  readonly #input: Socket;
  readonly #output: Writable;
  readonly #lastWords: () => string;
  #pending: Pending | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(input: Socket, output: Writable, lastWords: () => string) {
    this.#input = input;
    this.#output = output.on('error', () => {});
    this.#lastWords = lastWords;
    readLines(input, (line) => this.#receive(JSON.parse(line) as Message));
    input.on('error', () => {}).unref();
    input.on('close', () => {
      this.isOpen = false;
      // What it said as it died comes through another pipe.
      setImmediate(() => this.#pending?.reject(this.#crash()));
    });
  }

  request<T>(method: string, params: object, listener: Listener = {}): Promise<T> {
    const turn = this.#queue.then(async () => {
      if (!this.isOpen) throw this.#crash();
      // An idle worker must not keep a program from ending.
      this.#input.ref();
      try {
        return await new Promise((resolve, reject) => {
          this.#pending = { listener, resolve, reject };
          this.#send({ method, params });
        });
      } finally {
        this.#pending = undefined;
        this.#input.unref();
      }
    });
    this.#queue = turn.catch(() => undefined);
    return turn as Promise<T>;
  }

  /** Ends a fork, and with `kill` all that it has started. */
  close(kill = false): void {
    try {
      if (kill && this.isOpen && this.pid !== undefined) process.kill(-this.pid, 'SIGTERM');
    } catch {
      // It has just ended by itself.
    }
    this.isOpen = false;
    this.#input.destroy();
  }

  #crash(): ModuleError {
    const exception = this.#lastWords();
    const cause = /^[\w.]*(?:Error|Exception)\b.*/.exec(exception.split('\n').at(-1) ?? '')?.[0];
    return new ModuleError(`The Python process ended unexpectedly${cause ? `: ${cause}` : ''}`, {
      result: exception ? { exception } : {},
    });
  }

  #send(message: object): void {
    this.#output.write(`${JSON.stringify(message)}\n`);
  }

  #receive({ result, error, traceback, question, args = [], note, text = '' }: Message): void {
    const pending = this.#pending;
    if (note === 'pid') this.pid = Number(text);
    else if (note !== undefined) pending?.listener.note?.(note, text);
    else if (question !== undefined) void this.#answer(pending?.listener, question, args);
    else if (error !== undefined) pending?.reject(new ModuleError(error, { result: { exception: traceback } }));
    else pending?.resolve(result);
  }

  async #answer(listener: Listener | undefined, question: string, args: string[]): Promise<void> {
    try {
      this.#send({ result: await listener?.answer?.(question, args) });
    } catch (error) {
      this.#send({ error: errorMessage(error) });
    }
  }
}
