import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'chai';
import { play, succeeded, type TestPlayOptions } from '../support/play.ts';
import { stateBench } from './support.ts';

/** A ConfigMap, as flow YAML. */
export const map = (name: string) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: "${name}"}}`;
export const documents = (...names: string[]) => names.map((name) => `---\n${map(name)}\n`).join('');
/** The option of a task that makes one ConfigMap. */
export const makes = (name: string) => `k8s: {definition: ${map(name)}}`;

/** A playbook whose first task makes the ConfigMap `base`. `keywords` are further lines of the play. */
export function book(tasks: string, keywords = '') {
  const lines = `- {name: Base, ${makes('base')}}\n${tasks.trim()}`.replace(/^/gm, '    ');
  const defaults = "module_defaults: {group/k8s: {namespace: \"{{ lookup('env', 'NS') }}\"}}";
  return `- hosts: localhost\n  ${[defaults, ...keywords.split('\n')].join('\n  ')}\n  tasks:\n${lines}\n`;
}

/** A project that is edited and played with --prune, again and again. */
export async function scenario(files: Record<string, string>) {
  const b = await stateBench();
  const write = (more: Record<string, string>) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(b.cwd, name)), { recursive: true });
      writeFileSync(join(b.cwd, name), text);
    }
  };
  let output = '';
  write(files);
  async function playSite(options: TestPlayOptions = {}) {
    const env = { ...b.cluster.env, NS: b.namespace, ...options.env };
    const cwd = resolve(b.cwd, options.cwd ?? '.');
    output = succeeded(await play('site.yaml', { state: b.state, prune: true, yes: true, ...options, cwd, env })).text;
  }
  return {
    ...b,
    write,
    output: () => output,
    edit(name: string, from: string | RegExp, to = '') {
      const text = readFileSync(join(b.cwd, name), 'utf8');
      expect(text.replace(from, to), `an edit of ${name}`).to.not.equal(text);
      write({ [name]: text.replace(from, to) });
    },
    play: playSite,
    /** Plays, and checks which ConfigMaps are left beside `base`. */
    async leaves(names: string, options: TestPlayOptions = {}) {
      await playSite(options);
      expect((await b.live()).filter((name: string) => name !== 'base').join(' '), output).to.equal(names);
    },
  };
}
