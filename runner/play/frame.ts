/** What a task inherits from the play, roles, blocks and includes around it. It is the same for every host. */
import type { InheritedKeyword } from '../../loader/keywords.ts';
import type { Field, Keywords, Role, Task } from '../../loader/playbook.ts';
import type { SourceDict } from '../../templating/index.ts';
import type { Host } from '../model.ts';
import type { TaskPass } from '../tracking/ledger.ts';

export interface RoleUse {
  readonly role: Role;
  /** The hosts on which one of its tasks was not skipped. */
  readonly ran: Set<Host>;
  /** The hosts that met `meta: end_role`. */
  readonly ended: Set<Host>;
}

/** For a task with `depends_on`: how it stands to the others between the same two barriers. */
export interface Parallel {
  readonly ancestors: ReadonlySet<Task>;
  /** By registered name, the tasks that are neither before nor after it. */
  readonly unordered: ReadonlyMap<string, Task>;
  /** The last task of the group to claim each object. */
  readonly claims: Map<string, Task>;
}

export interface Frame {
  /** The innermost value of each. */
  readonly keywords: Readonly<Partial<Record<InheritedKeyword, Field>>>;
  /** These four add up, outermost first. */
  readonly when: readonly Field[];
  readonly tags: readonly string[];
  readonly environments: readonly Field[];
  readonly moduleDefaults: readonly Field[];
  /** These five are innermost first. `params` are those of roles and dynamic includes. */
  readonly roles: readonly RoleUse[];
  readonly params: readonly SourceDict[];
  readonly vars: readonly SourceDict[];
  readonly roleVars: readonly SourceDict[];
  readonly roleDefaults: readonly SourceDict[];
  readonly includeDepth: number;
  /** A failure here leads to a `rescue`. */
  readonly rescuable: boolean;
  readonly inHandler: boolean;
  readonly parallel?: Parallel;
  /** The ledger's keys for the tasks of this play or include. */
  readonly keys: ReadonlyMap<Task, string>;
  readonly includedBy?: TaskPass | undefined;
}

export const EMPTY_FRAME: Frame = {
  keywords: {},
  when: [],
  tags: [],
  environments: [],
  moduleDefaults: [],
  roles: [],
  params: [],
  vars: [],
  roleVars: [],
  roleDefaults: [],
  includeDepth: 0,
  rescuable: false,
  inHandler: false,
  keys: new Map(),
};

export function withKeywords(frame: Frame, { when, tags, vars, ...own }: Keywords): Frame {
  return {
    ...frame,
    keywords: { ...frame.keywords, ...own },
    when: when.length > 0 ? [...frame.when, ...when] : frame.when,
    tags: tags.length > 0 ? [...frame.tags, ...tags] : frame.tags,
    environments: own.environment ? [...frame.environments, own.environment] : frame.environments,
    moduleDefaults: own.module_defaults ? [...frame.moduleDefaults, own.module_defaults] : frame.moduleDefaults,
    vars: vars ? [vars, ...frame.vars] : frame.vars,
  };
}

/** A play's own variables rank lower than a block's, so they stay out of the frame. */
export function playFrame(keywords: Keywords): Frame {
  return withKeywords(EMPTY_FRAME, { ...keywords, vars: undefined });
}

/** The role, then all that it depends on, from the strongest variables to the weakest. */
export function lineage(role: Role): Role[] {
  return [role, ...role.dependencies.toReversed().flatMap(lineage)];
}

export function withRole(frame: Frame, role: Role): Frame {
  const roles = lineage(role);
  return {
    ...withKeywords(frame, role.keywords),
    roles: [{ role, ran: new Set(), ended: new Set() }, ...frame.roles],
    params: [role.params, ...frame.params],
    roleVars: [...roles.map(({ vars }) => vars), ...frame.roleVars],
    roleDefaults: [role.defaults, ...frame.roleDefaults, ...roles.slice(1).map(({ defaults }) => defaults)],
  };
}
