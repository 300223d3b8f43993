import { typeOf } from './normalise.ts';
import type { AnsibleCore, TaskRecord } from './run.ts';

/** `task` and each path may hold `*`. A path covers what is under it, and `status` is the task's own. */
export interface Declaration {
  task: string;
  paths: string[];
}

/** What NAME.oracle.yml may say about NAME.yaml. */
export interface OracleSettings {
  args?: string[];
  env?: Record<string, string>;
  exit_code?: number;
  /** The playbook changes the whole cluster, as a drain does, so nothing runs beside it. */
  alone?: boolean;
  /** Its results do not depend on the machine, so they are recorded. All of language/, precedence/ and templating/ are. */
  recorded?: boolean;
  /** The releases of ansible-core that it is played under, if not those of its folder. */
  cores?: AnsibleCore[];
  /** Random on both sides, so only the type is compared. */
  varies?: Declaration[];
  /** Deliberate. `row` is the first cell of a row in docs/compatibility.md. With `core`, only under that release. */
  differences?: (Declaration & { row: string; core?: AnsibleCore })[];
}

interface Difference {
  path: string;
  ansible: unknown;
  runbook: unknown;
}

function differ(ansible: any, runbook: any, path: string): Difference[] {
  const type = typeOf(ansible);
  if (type !== typeOf(runbook) || (type !== 'object' && type !== 'list')) {
    return ansible === runbook ? [] : [{ path, ansible, runbook }];
  }
  const keys = new Set([...Object.keys(ansible), ...Object.keys(runbook)]);
  const child = (key: string) => (path ? `${path}.${key}` : key === 'status' ? '.status' : key);
  return [...keys].flatMap((key) => differ(ansible[key], runbook[key], child(key)));
}

function pattern(text: string, wildcard: string): string {
  return text.replace(/[^\w\s]/g, (sign) => (sign === '*' ? wildcard : `\\${sign}`));
}

function rules(declarations: Declaration[] = []) {
  return declarations.flatMap(({ task, paths }) =>
    paths.map((path) => ({
      label: `${task}: ${path}`,
      covers: (name: string, difference: Difference) =>
        new RegExp(`^${pattern(task, '.*')}$`).test(name) &&
        new RegExp(`^${pattern(path, '[^.]*')}(\\.|$)`).test(difference.path),
    })),
  );
}

const show = (value: unknown) => (JSON.stringify(value) ?? 'nothing').slice(0, 600);
const title = (record?: TaskRecord) => record && `[${record.host}] ${record.name}${record.isItem ? ' (item)' : ''}`;

/** Every difference that is not declared, and every declared one that did not occur. */
export function unexplained(ansible: TaskRecord[], runbook: TaskRecord[], settings: OracleSettings): string[] {
  const [varying, declared] = [rules(settings.varies), rules(settings.differences)];
  const unseen = new Set(declared);
  const problems: string[] = [];
  for (let index = 0; index < Math.max(ansible.length, runbook.length); index++) {
    const [theirs, ours] = [ansible[index], runbook[index]];
    if (!theirs || !ours || title(theirs) !== title(ours)) {
      return [...problems, `The runs part ways: Ansible ran ${show(title(theirs))}, runbook ${show(title(ours))}`];
    }
    for (const found of [...differ(theirs.status, ours.status, 'status'), ...differ(theirs.result, ours.result, '')]) {
      const covering = declared.filter((rule) => rule.covers(theirs.name, found));
      for (const rule of covering) unseen.delete(rule);
      const sameType = typeOf(found.ansible) === typeOf(found.runbook);
      if (covering.length > 0 || (sameType && varying.some((rule) => rule.covers(theirs.name, found)))) continue;
      problems.push(
        `${title(theirs)}: ${found.path}\n  Ansible: ${show(found.ansible)}\n  runbook: ${show(found.runbook)}`,
      );
    }
  }
  return [...problems, ...[...unseen].map(({ label }) => `Declared, but no longer a difference: ${label}`)];
}
