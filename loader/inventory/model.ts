import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { limits } from '../../module_utils/limits.ts';

export interface Group<V> {
  readonly name: string;
  readonly hosts: Set<Host<V>>;
  readonly children: Set<Group<V>>;
  readonly parents: Set<Group<V>>;
  vars: Readonly<Record<string, V>>;
  /** `ansible_group_priority`: among groups of one depth, the higher wins. */
  priority: number;
}

export interface Host<V> {
  readonly name: string;
  readonly groups: Set<Group<V>>;
  /** The inventory file that first named it. */
  readonly file: string | undefined;
  vars: Readonly<Record<string, V>>;
}

function reachable<V>(start: Iterable<Group<V>>, link: 'children' | 'parents'): Group<V>[] {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way, so this is breadth first.
  for (const group of found) for (const next of group[link]) found.add(next);
  return [...found];
}

/** The length of the longest chain that starts with this group. */
function levelsFrom<V>(start: Group<V>, link: 'children' | 'parents'): number {
  let levels = 0;
  for (let level = new Set([start]); level.size > 0; levels++)
    level = new Set([...level].flatMap((group) => [...group[link]]));
  return levels;
}

/** Hosts and groups, in the order that they were first named. */
export class HostGraph<V> {
  readonly hosts = new Map<string, Host<V>>();
  readonly groups = new Map<string, Group<V>>();
  readonly all: Group<V> = this.group('all');
  readonly #ungrouped: Group<V> = this.group('ungrouped');

  constructor() {
    this.addChild(this.all, this.#ungrouped);
  }

  /** The group of this name, made if it is new. */
  group(name: string): Group<V> {
    const group = this.groups.get(name) ?? {
      name,
      hosts: new Set(),
      children: new Set(),
      parents: new Set(),
      vars: {},
      priority: 1,
    };
    this.groups.set(name, group);
    return group;
  }

  addHost(name: string, group: Group<V>, vars: Readonly<Record<string, V>>, file?: string): void {
    const host = this.hosts.get(name) ?? { name, groups: new Set(), file, vars: {} };
    this.hosts.set(name, host);
    host.vars = { ...host.vars, ...vars };
    host.groups.add(group);
    group.hosts.add(host);
  }

  addChild(parent: Group<V>, child: Group<V>, position?: Position): void {
    const depth = levelsFrom(parent, 'parents') + levelsFrom(child, 'children');
    if (depth > limits.nesting) {
      throw new RunbookError(`Groups are nested deeper than the limit of ${limits.nesting} levels`, { position });
    }
    if (child === this.all || reachable([child], 'children').includes(parent)) {
      throw new RunbookError(`Group '${child.name}' cannot be a child of '${parent.name}', which it contains`, {
        position,
      });
    }
    parent.children.add(child);
    child.parents.add(parent);
  }

  /** Puts every group under `all`, and exactly the hosts with no group of their own in `ungrouped`. */
  settle(): void {
    for (const group of this.groups.values()) {
      if (group !== this.all && group.parents.size === 0) this.addChild(this.all, group);
    }
    for (const host of this.hosts.values()) {
      if ([...host.groups].every((group) => group === this.all || group === this.#ungrouped)) {
        this.addHost(host.name, this.#ungrouped, {});
      } else {
        host.groups.delete(this.#ungrouped);
        this.#ungrouped.hosts.delete(host);
      }
    }
  }

  hostNamesIn(group: Group<V>): string[] {
    return [...new Set(reachable([group], 'children').flatMap(({ hosts }) => [...hosts].map(({ name }) => name)))];
  }

  /** A host's groups and their ancestors but `all`, the one whose variables lose first. */
  groupsOf(host: Host<V>): Group<V>[] {
    const depths = new Map<Group<V>, number>();
    const depth = (group: Group<V>): number => {
      const known = depths.get(group) ?? Math.max(0, ...[...group.parents].map((parent) => depth(parent) + 1));
      depths.set(group, known);
      return known;
    };
    return reachable(host.groups, 'parents')
      .filter((group) => group !== this.all)
      .sort((a, b) => depth(a) - depth(b) || a.priority - b.priority || (a.name < b.name ? -1 : 1));
  }
}
