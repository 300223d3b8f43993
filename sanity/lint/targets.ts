/** Finds the playbooks and roles in a role, a collection or a project folder. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isMapping, readYaml } from '../../loader/data.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder, readText } from '../../module_utils/files.ts';

export interface Targets {
  readonly playbooks: string[];
  readonly roles: string[];
}

/** These hold data, other people's content, or tests that need a harness of their own. */
const PASSED_OVER =
  /^(?:\..*|node_modules|venv|(?:ansible_)?collections|(?:group_|host_)?vars|templates|files|molecule|tests)$/;
const PLAY_KEYS = ['hosts', 'import_playbook', 'ansible.builtin.import_playbook'];

function hasMain(folder: string): boolean {
  return ['main.yml', 'main.yaml'].some((name) => isFile(join(folder, name)));
}

function isPlaybook(file: string): boolean {
  let text = '';
  try {
    text = readText(file);
    if (!/hosts|import_playbook/.test(text)) return false;
    const plays = readYaml(file, undefined);
    return Array.isArray(plays) && plays.some((play) => isMapping(play) && PLAY_KEYS.some((key) => key in play));
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    // A playbook with a syntax error must be reported, not passed over.
    return /^-\s/m.test(text) && /^[- ] +(?:hosts|[\w.]*import_playbook):/m.test(text);
  }
}

export function findTargets(folder: string, isInRoles = false): Targets {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name));
  const files = entries.map(({ name }) => join(folder, name)).filter((path) => /\/[^./][^/]*\.ya?ml$/.test(path));
  const playbooks = files.filter((path) => isFile(path) && isPlaybook(path));
  const parts = ['tasks', 'handlers', 'defaults', 'meta'].map((part) => join(folder, part));
  // A project may keep tasks/main.yml beside its playbooks.
  const isRole = isInRoles ? parts.some(isFolder) : parts.some(hasMain) && playbooks.length === 0;
  if (isRole) return { playbooks: [], roles: [folder] };
  const below = entries
    .filter((entry) => entry.isDirectory() && (folder.endsWith('/roles') || !PASSED_OVER.test(entry.name)))
    .map(({ name }) => findTargets(join(folder, name), folder.endsWith('/roles')));
  return {
    playbooks: [...playbooks, ...below.flatMap((each) => each.playbooks)],
    roles: below.flatMap((each) => each.roles),
  };
}

/** The namespace and name, if the folder is a collection's source. */
export function collectionIn(folder: string): [string, string] | undefined {
  const file = join(folder, 'galaxy.yml');
  const galaxy = isFile(file) ? readYaml(file, undefined) : undefined;
  if (!isMapping(galaxy)) return undefined;
  const { namespace, name } = galaxy;
  const isName = (part: unknown): part is string => typeof part === 'string' && /^\w+$/.test(part);
  return isName(namespace) && isName(name) ? [namespace, name] : undefined;
}
