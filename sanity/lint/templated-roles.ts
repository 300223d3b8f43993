/** Lists what an `include_role` may mean when its `name` or `tasks_from` is a template. */
import { readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { IncludeAction } from '../../loader/playbook.ts';
import { findRole } from '../../loader/search.ts';
import { unlessOurs } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { escapeRegex } from '../../module_utils/python/regex.ts';
import type { Dict } from '../../module_utils/values.ts';
import { needsRendering, type Source, Template } from '../../templating/source.ts';
import { filesBelow } from './files.ts';

/** Matches what starts and ends as the template does. */
function patternOf({ text }: Template): RegExp {
  const [start, end] = [text.replace(/\{[{%#].*/s, ''), text.replace(/.*[}%#]\}/s, '')];
  return new RegExp(`^${escapeRegex(start)}.*${escapeRegex(end)}$`);
}

function roleNames(name: Source | undefined, { site }: IncludeAction): string[] {
  if (!(name instanceof Template)) return typeof name === 'string' ? [name] : [];
  const siblings = site.role ? [dirname(site.role.path)] : [];
  const folders = [join(site.playFolder, 'roles'), ...site.loading.options.rolesPath, ...siblings].filter(isFolder);
  // A role may be in a folder of roles, as `v1/server` is.
  const names = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('/tasks') && isFolder(join(folder, path)))
      .map(dirname),
  );
  return [...new Set(names)].filter((each) => patternOf(name).test(each)).sort();
}

function taskFiles(role: string, from: Template, { site }: IncludeAction): string[] {
  try {
    const folder = join(findRole(role, site).path, 'tasks');
    const pattern = patternOf(from);
    return filesBelow(folder, /\.ya?ml$/)
      .map((file) => relative(folder, file))
      .filter((name) => pattern.test(name) || pattern.test(name.replace(/\.ya?ml$/, '')));
  } catch (error) {
    return unlessOurs(error) ?? [];
  }
}

/** The options of each include that it may come to. Its other templates are left out. */
export function possibleRoles(action: IncludeAction): Dict[] {
  const { apply: _apply, name, role, ...others } = action.args.values;
  const fixed = Object.fromEntries(Object.entries(others).filter(([, value]) => !needsRendering(value))) as Dict;
  const from = others.tasks_from;
  return roleNames(name ?? role, action).flatMap((each) =>
    from instanceof Template
      ? taskFiles(each, from, action).map((file) => ({ ...fixed, name: each, tasks_from: file }))
      : [{ ...fixed, name: each }],
  );
}
