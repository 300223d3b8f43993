/** The values that choose a run's environment: `-e`, environment variables, prompts and the inventory. */
import { asWritten } from '../../loader/data.ts';
import { dictGet, type Value } from '../../module_utils/values.ts';
import type { Source, SourceDict } from '../../templating/index.ts';
import type { RunOptions } from '../options.ts';
import type { SelectionName } from './inputs.ts';

export class SelectionValues {
  readonly #options: RunOptions;
  /** As they were before any task changed the inventory. */
  readonly #hosts = new Map<string, { readonly groups: string[]; readonly variables: SourceDict }>();
  readonly #groups: Value;
  readonly #answers = new Map<string, Source>();

  constructor(options: RunOptions) {
    const { inventory } = options;
    this.#options = options;
    this.#groups = structuredClone({ ...inventory.groups() });
    for (const host of ['localhost', ...inventory.hostNames()]) {
      this.#hosts.set(host, { groups: inventory.groupNamesOf(host), variables: inventory.inlineVariables(host) });
    }
  }

  isInInventory(host: string): boolean {
    return this.#hosts.has(host);
  }

  /** The name of a variable as a selection value, if the inventory itself sets it. */
  inInventory(host: string, variable: string): SelectionName | undefined {
    const variables = this.#hosts.get(host)?.variables;
    return variables && Object.hasOwn(variables, variable) ? `inventory:${host}:${variable}` : undefined;
  }

  extraVariables(): Set<SelectionName> {
    return new Set(Object.keys(this.#options.extraVars ?? {}).map((name) => `extra:${name}`));
  }

  addAnswers(answers: SourceDict): void {
    for (const [name, answer] of Object.entries(answers)) this.#answers.set(name, answer);
  }

  get(name: SelectionName): Value | undefined {
    const source = this.#find(name.slice(0, name.indexOf(':')), name.slice(name.indexOf(':') + 1));
    return source === undefined ? undefined : asWritten(source);
  }

  #find(kind: string, name: string): Source | undefined {
    if (kind === 'extra') return dictGet(this.#options.extraVars ?? {}, name);
    if (kind === 'env') return dictGet(this.#options.env, name);
    if (kind === 'prompt') return this.#answers.get(name);
    if (kind === 'groups') return name === '' ? this.#groups : this.#hosts.get(name)?.groups;
    const colon = name.lastIndexOf(':');
    return dictGet(this.#hosts.get(name.slice(0, colon))?.variables ?? {}, name.slice(colon + 1));
  }
}
