import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorMessage, ModuleError } from '../errors.ts';
import { type Environment, isFile } from '../files.ts';
import type { RunContext, RunResource } from '../module.ts';
import { findProgram, runProcess } from '../process.ts';
import { detachedContext, remember, unlessAborted } from '../shared-fetch.ts';
import { fitToVersion } from './flags.ts';
import { Scratch } from './scratch.ts';

/** `true` is a bare flag, a list repeats the flag, and `false` or `undefined` leaves it out. */
export type Flags = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface Invocation {
  /** The words that we choose, such as `repo add`. */
  readonly verb: string;
  /** The user's words: names, charts, URLs. */
  readonly operands?: readonly string[];
  readonly flags?: Flags;
  /** Write `--name value`, where playbooks look for that in `command`. Only for flags that need a value. */
  readonly spaced?: boolean;
  readonly input?: string | undefined;
  readonly env?: Environment;
  readonly signal?: AbortSignal;
}

export interface HelmOutput {
  readonly command: string;
  readonly rc: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface HelmVersion {
  readonly text: string;
  readonly major: number;
  readonly minor: number;
}

const INSTALL_HINT = 'Install Helm 3 or 4 (https://helm.sh/docs/intro/install/) on PATH, or name it in binary_path.';

/** Helm has no exit code for a missing release, chart, repository, namespace or kind. */
const MISSING = /not found|failed to find|no matches for kind|no chart (?:name|version) found/i;

const versions: RunResource<{ known: Map<string, Promise<HelmVersion>>; closing: AbortController }> = {
  lifetime: 'engine',
  create: () => ({ known: new Map(), closing: new AbortController() }),
  dispose: ({ closing }) => closing.abort(),
};

/** The one door to the `helm` binary. Nothing is looked up, started or written until a command needs it. */
export class Helm {
  readonly scratch = new Scratch();
  readonly #context: RunContext;
  readonly #binaryPath: string | undefined;

  constructor(context: RunContext, binaryPath: string | undefined) {
    this.#context = context;
    // A bare name is for PATH to find.
    this.#binaryPath = binaryPath?.includes('/') ? resolve(context.cwd, binaryPath) : binaryPath;
    if (this.#binaryPath !== undefined) this.#program();
  }

  /** The command as a shell would take it. */
  describe(invocation?: Invocation): string {
    const words = [this.#find() ?? 'helm', ...(invocation ? argumentsOf(invocation) : [])];
    return words
      .map((word) => (/^(?:[\w@%+=:,./-]+|\*{8})$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`))
      .join(' ');
  }

  version(): Promise<HelmVersion> {
    const context = this.#context;
    const { known, closing } = context.shared(versions);
    const program = this.#program();
    // The file may be replaced while an engine lives, and a version manager's shim chooses by the folder.
    const key = [program, statSync(program).ctimeMs, context.cwd].join('\0');
    const ask = (): Promise<HelmVersion> => new Helm(detachedContext(context, closing.signal), program).#askVersion();
    return unlessAborted(remember(known, key, ask), context.signal);
  }

  /** Runs a command, whatever its exit code. An interrupt reaches helm, which is then waited for. */
  async attempt(given: Invocation): Promise<HelmOutput> {
    const program = this.#program();
    const invocation = await fitToVersion(given, () => this.version());
    const { env, cwd, signal } = this.#context;
    try {
      const { code, stdout, stderr } = await runProcess(program, argumentsOf(invocation), {
        env: { ...env, ...invocation.env },
        cwd,
        input: invocation.input,
        signal: invocation.signal ?? signal,
      });
      return { command: this.describe(invocation), rc: code, stdout, stderr };
    } catch (cause) {
      if (signal.aborted) throw cause;
      throw new ModuleError(`Could not run ${program}: ${errorMessage(cause)}`, { cause, hint: INSTALL_HINT });
    }
  }

  async run(invocation: Invocation): Promise<HelmOutput> {
    const outcome = await this.attempt(invocation);
    if (outcome.rc !== 0) throw helmFailure(outcome);
    return outcome;
  }

  #find(): string | undefined {
    const name = this.#binaryPath ?? 'helm';
    if (name.includes('/')) return isFile(name) ? name : undefined;
    return findProgram(name, this.#context.env);
  }

  #program(): string {
    const program = this.#find();
    if (program !== undefined) return program;
    throw new ModuleError(
      this.#binaryPath === undefined
        ? 'Failed to find required executable "helm" on PATH'
        : `Could not run helm at ${this.#binaryPath}: No such file or directory`,
      { hint: INSTALL_HINT, notFound: true },
    );
  }

  async #askVersion(): Promise<HelmVersion> {
    const { stdout } = await this.run({ verb: 'version' });
    const [text = stdout.trim(), major, minor] = /(\d+)\.(\d+)(?:\.\d+)?/.exec(stdout) ?? [];
    if (major !== '3' && major !== '4') {
      throw new ModuleError(`Helm version must be >=3.0.0,<5.0.0, current version is ${text}`, { hint: INSTALL_HINT });
    }
    return { text, major: Number(major), minor: Number(minor) };
  }
}

function argumentsOf({ verb, operands = [], flags = {}, spaced }: Invocation): string[] {
  const options = Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return value === true
      ? [`--${name}`]
      : [value].flat().flatMap((item) => (spaced ? [`--${name}`, String(item)] : `--${name}=${item}`));
  });
  const words = verb.split(' ');
  return operands.some((operand) => operand.startsWith('-'))
    ? [...words, ...options, '--', ...operands]
    : [...words, ...operands, ...options];
}

/** `more` joins the registered result, and `explanation` follows helm's own words. */
export function helmFailure(
  outcome: HelmOutput,
  details: {
    readonly more?: Readonly<Record<string, unknown>>;
    readonly explanation?: string;
    readonly hint?: string;
  } = {},
): ModuleError {
  const { rc, stdout, stderr } = outcome;
  const message = `Failure when executing Helm command. Exited ${rc}.\nstdout: ${stdout}\nstderr: ${stderr}`;
  return new ModuleError(message + (details.explanation ?? ''), {
    result: { ...outcome, ...details.more },
    hint: details.hint,
    notFound: MISSING.test(stderr),
  });
}

/** Gives `use` a door to helm, and removes its temporary files afterwards. */
export async function withHelm<T>(
  params: { readonly binary_path?: string | undefined },
  context: RunContext,
  use: (helm: Helm) => Promise<T>,
): Promise<T> {
  const helm = new Helm(context, params.binary_path);
  try {
    return await use(helm);
  } finally {
    helm.scratch.remove();
  }
}

/** In check mode, the command that would have run. */
export async function runUnlessChecking(helm: Helm, invocation: Invocation, context: RunContext): Promise<HelmOutput> {
  return context.checkMode
    ? { command: helm.describe(invocation), rc: 0, stdout: '', stderr: '' }
    : helm.run(invocation);
}
