import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import { packageRoot } from '../../module_utils/package-root.ts';
import { createRegistry } from '../../modules/registry.ts';
import { checkProject } from '../../sanity/check.ts';
import { tempFolder } from '../support/folders.ts';

export interface Fixture {
  /** The spec, as source text or data. */
  spec?: string | object;
  /** More keys of the definition, as source text. */
  rules?: string;
  /** The documented options; each gets a description. */
  options?: Record<string, object>;
  /** Replaces top-level keys of the docs; `undefined` removes one. */
  docs?: object;
  /** Replaces whole files; `undefined` removes one. */
  files?: Record<string, string | Uint8Array | undefined>;
}

/** A project with one module, `thing`, that is sound but for what the fixture changes. */
export function project({ spec = {}, rules = '', options = {}, docs, files }: Fixture = {}): string {
  const all = {
    'modules/thing.ts': `import { defineModule } from 'runbook';
export default defineModule({
  name: 'thing',
  spec: ${typeof spec === 'string' ? spec : JSON.stringify(spec)},
  checkMode: 'full',
  ${rules}
  run: () => ({ changed: false }),
});
`,
    'modules/thing.yml': stringify({
      module: 'thing',
      short_description: 'A thing',
      description: 'Does a thing.',
      author: 'The runbook authors',
      options: Object.fromEntries(Object.entries(options).map(([name, doc]) => [name, { description: 'x', ...doc }])),
      examples: '- thing: "{{ arguments }}"\n',
      returns: {},
      ...docs,
    }),
    ...files,
  };
  return tempFolder(Object.fromEntries(Object.entries(all).filter(([, text]) => text !== undefined)));
}

export async function findingsIn(folder: string) {
  const { findings } = await checkProject(folder, createRegistry);
  return findings.map(({ code, message, position }) => ({
    code,
    message,
    at: `${relative(folder, position.file)}:${position.line}`,
  }));
}

export async function codesOf(fixture: Fixture): Promise<string[]> {
  return [...new Set((await findingsIn(project(fixture))).map(({ code }) => code))];
}

/** The files under playbooks/ that hold plays. */
export function shippedPlaybooks(): string[] {
  const folder = join(packageRoot, 'playbooks');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.ya?ml$/.test(name));
  return names.filter((name) =>
    /^- (?:.*\n  )?(?:hosts|import_playbook):/m.test(readFileSync(join(folder, name), 'utf8')),
  );
}
