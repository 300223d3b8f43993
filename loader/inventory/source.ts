import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { limits } from '../../module_utils/limits.ts';
import { dictFrom } from '../../module_utils/values.ts';
import type { SourceDict, SourceValue } from '../../module_utils/yaml/parse.ts';
import type { Group, HostGraph } from './model.ts';

/** One inventory file or host list being read into the graph. */
export class InventorySource<V> {
  readonly graph: HostGraph<V>;
  readonly #file: string | undefined;
  readonly #trust: (value: SourceValue, position: Position | undefined) => V;

  constructor(
    graph: HostGraph<V>,
    file: string | undefined,
    trust: (value: SourceValue, position: Position | undefined) => V,
  ) {
    this.graph = graph;
    this.#file = file;
    this.#trust = trust;
  }

  /** `written` may hold ranges and a port: `web[01:03]:2222`. */
  addHosts(written: string, group: Group<V>, vars: SourceDict, position?: Position): void {
    const [, pattern = written, port] = /^((?:[^:[\]]|\[[^\]]*\])+):(\d+)$/.exec(written) ?? [];
    const trusted = this.#trustAll(port === undefined ? vars : { ansible_port: Number(port), ...vars }, position);
    for (const name of expandRanges(pattern, position)) this.graph.addHost(name, group, trusted, this.#file);
    if (this.graph.hosts.size > limits.inventoryHosts) {
      throw new RunbookError(`The inventory has more than the limit of ${limits.inventoryHosts} hosts`, { position });
    }
  }

  addGroupVars(group: Group<V>, { ansible_group_priority: priority, ...vars }: SourceDict, position?: Position): void {
    if (priority !== undefined) group.priority = Number(priority);
    // In place, as an INI file adds them one at a time. An assignment would take `__proto__` for the prototype.
    for (const [name, value] of Object.entries(this.#trustAll(vars, position))) {
      Object.defineProperty(group.vars, name, { value, enumerable: true, writable: true, configurable: true });
    }
  }

  #trustAll(vars: SourceDict, position: Position | undefined): Record<string, V> {
    return dictFrom(Object.entries(vars).map(([name, value]) => [name, this.#trust(value, position)]));
  }
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function expandRanges(pattern: string, position: Position | undefined): string[] {
  const refuse = (why: string): never => {
    throw new RunbookError(`The host range in '${pattern}' ${why}`, { position });
  };
  let names = [''];
  for (const [index, part] of pattern.split(/\[([^[\]:]*:[^[\]]*)\]/).entries()) {
    if (index % 2 === 0) {
      names = names.map((name) => name + part);
      continue;
    }
    const [, first = '', last = '', stride = '1'] =
      /^(\d*):(\d+)(?::([1-9]\d*))?$/.exec(part) ??
      /^([a-z]):([a-z])(?::([1-9]\d*))?$/i.exec(part) ??
      refuse('must be [first:last] or [first:last:step]');
    const lettered = !/\d/.test(last);
    const [from = 0, to = 0] = [first, last].map((end) => (lettered ? LETTERS.indexOf(end) : Number(end)));
    const length = Math.floor((to - from) / Number(stride)) + 1;
    if (length < 1) refuse('ends before it begins');
    if (length * names.length > limits.hostRange) refuse(`names more than the limit of ${limits.hostRange} hosts`);
    const items = Array.from({ length }, (_, step) => from + step * Number(stride)).map((item) =>
      lettered ? LETTERS.charAt(item) : String(item).padStart(first.length, '0'),
    );
    names = names.flatMap((name) => items.map((item) => name + item));
  }
  return names;
}
