/** `ansible_local`: what the `.fact` files of a folder hold, or print. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessOurs } from './errors.ts';
import { type Environment, isFile, isFolder, readText } from './files.ts';
import { parsePythonJson } from './python/json.ts';
import { type Dict, dictFrom, dictSet, type Value } from './values.ts';

export const DEFAULT_FACT_PATH = '/etc/ansible/facts.d';

const ANYONE_MAY_RUN = 0o111;

function parseIni(text: string): Dict | undefined {
  const sections: Dict = {};
  let section: Dict | undefined;
  for (const line of text.split('\n').map((each) => each.trim())) {
    const [, header, key, value = ''] = /^(?:\[(.+)\]|([^=:]+?)\s*[=:]\s*(.*))$/.exec(line) ?? [];
    if (/^(?:[#;]|$)/.test(line)) continue;
    if (header !== undefined) dictSet(sections, header, (section = {}));
    else if (section && key !== undefined) dictSet(section, key.toLowerCase(), value);
    else return undefined;
  }
  return sections;
}

/** As in Ansible, a file that fails gives its message as the fact. */
function readFact(file: string, env: Environment): Value {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const ran = statSync(file).mode & ANYONE_MAY_RUN ? spawnSync(file, { env, encoding: 'utf8' }) : undefined;
  if (ran && ran.status !== 0) return `Failure executing fact script (${file}), rc: ${ran.status}, err: ${ran.stderr}`;
  const text = ran ? ran.stdout : readText(file);
  try {
    return parsePythonJson(text);
  } catch (error) {
    return unlessOurs(error) ?? parseIni(text) ?? `error loading facts as JSON or ini - please check content: ${file}`;
  }
}

export function readFactFiles(folder: string, env: Environment): Dict {
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  const files = names.filter((name) => name.endsWith('.fact') && isFile(join(folder, name)));
  return dictFrom(files.map((name) => [name.slice(0, -'.fact'.length), readFact(join(folder, name), env)]));
}
