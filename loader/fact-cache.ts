/** The `jsonfile` fact cache: a file for each host, which Ansible can read and write too. */
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { isFile, readText } from '../module_utils/files.ts';
import { parsePythonJson, pythonJson } from '../module_utils/python/json.ts';
import { type Dict, dictEntries, dictFrom, isDict, type Value } from '../module_utils/values.ts';

export interface FactCacheSettings {
  readonly folder: string;
  readonly prefix: string;
  /** 0 keeps facts for ever. */
  readonly timeoutSeconds: number;
}

export interface FactCacheOptions extends FactCacheSettings {
  /** Up to ansible-core 2.18, a file is plain JSON. Later ones wrap it, and put `s1_` before the host's name. */
  readonly older: boolean;
  /** `--flush-cache`: what earlier runs left does not count. */
  readonly flush: boolean;
  warn(message: string): void;
}

/** Ansible notes where a value came from by wrapping it. */
function untagged(value: Value): Value {
  if (Array.isArray(value)) return value.map(untagged);
  if (!isDict(value)) return value;
  if (typeof value.__ansible_type === 'string') return untagged(value.value ?? value.iso8601 ?? null);
  return dictFrom(dictEntries(value).map(([key, item]) => [key, untagged(item)]));
}

export class FactCache {
  readonly #options: FactCacheOptions;
  /** By host. A file that is written again would never expire. */
  readonly #unchanged = new Map<string, string>();

  constructor(options: FactCacheOptions) {
    this.#options = options;
  }

  read(host: string): Dict {
    const { flush, timeoutSeconds } = this.#options;
    const file = this.#fileOf(host);
    if (flush || !isFile(file)) return {};
    if (timeoutSeconds > 0 && Date.now() - statSync(file).mtimeMs > timeoutSeconds * 1000) return {};
    try {
      const stored = parsePythonJson(readText(file));
      const payload = isDict(stored) ? stored.__payload__ : undefined;
      const facts = untagged(typeof payload === 'string' ? parsePythonJson(payload) : stored);
      if (!isDict(facts)) throw new RunbookError('it is not a map of facts');
      this.#unchanged.set(host, pythonJson(facts));
      return facts;
    } catch (error) {
      if (!(error instanceof RunbookError)) throw error;
      this.#options.warn(`The cached facts in ${file} are passed over: ${error.message}`);
      return {};
    }
  }

  write(host: string, facts: Dict): void {
    const { folder, older } = this.#options;
    const [file, text] = [this.#fileOf(host), pythonJson(facts)];
    if (text === this.#unchanged.get(host)) return;
    if (Object.keys(facts).length === 0) return rmSync(file, { force: true });
    mkdirSync(folder, { recursive: true });
    // The facts hold the environment, and so may hold secrets.
    const draft = `${file}.${process.pid}.tmp`;
    writeFileSync(draft, older ? text : pythonJson({ __payload__: text }), { mode: 0o600 });
    renameSync(draft, file);
  }

  #fileOf(host: string): string {
    const { folder, prefix, older } = this.#options;
    return join(folder, `${prefix}${older ? '' : 's1_'}${host.replaceAll('/', '%2F')}`);
  }
}
