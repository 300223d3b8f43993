import { join, resolve } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { homeFolder, isFile, readText } from '../files.ts';
import type { RunContext, RunResource } from '../module.ts';
import type { Dict } from '../values.ts';
import type { Helm } from './binary.ts';
import { parseAsText } from './go-yaml.ts';
import { asDict, asList } from './tree.ts';
import { valueAt } from '../k8s/objects.ts';

/** Where Helm keeps a file of its configuration, unless `variable` names another place. */
export function configPath(variable: string, name: string, { env, cwd }: RunContext): string {
  const home = join(homeFolder(env), process.platform === 'darwin' ? 'Library/Preferences' : '.config');
  return resolve(cwd, env[variable] || join(env.HELM_CONFIG_HOME || join(env.XDG_CONFIG_HOME || home, 'helm'), name));
}

/** The entry of repositories.yaml with this name. Its scalars are all text. */
export function findRepository(name: string, context: RunContext): Dict | undefined {
  const path = configPath('HELM_REPOSITORY_CONFIG', 'repositories.yaml', context);
  if (!isFile(path)) return undefined;
  const entries = asList(valueAt(parseAsText(readText(path), path), 'repositories'));
  return entries.map(asDict).find((entry) => entry.name === name);
}

export interface Credentials {
  readonly username?: string | undefined;
  readonly password?: string | undefined;
}

/** The repositories that check mode would have added, by name, so that a later task can preview a chart from one. */
export const previewedRepositories: RunResource<Map<string, Credentials & { readonly url: string }>> = {
  create: () => new Map(),
};

const queue: RunResource<{ last: Promise<unknown> }> = {
  lifetime: 'engine',
  create: () => ({ last: Promise.resolve() }),
};

/** Tasks and runs that go side by side take turns at Helm's own files. */
export function oneAtATime<T>(context: RunContext, work: () => Promise<T>): Promise<T> {
  const turns = context.shared(queue);
  const done = turns.last.then(work);
  turns.last = done.catch(() => {});
  return done;
}

/** A refresh that a task asked for and did not need. Playbooks count on it in the tasks that follow. */
const refresh: RunResource<{ owed: boolean }> = { create: () => ({ owed: false }) };

export function postponeUpdate(context: RunContext): void {
  context.shared(refresh).owed = true;
}

/** Call it before reading an index from Helm's cache. */
export async function catchUpRepositories(helm: Helm, context: RunContext): Promise<void> {
  if (context.shared(refresh).owed) await updateRepositories(helm, context);
}

/** Check mode does this too: it writes only Helm's cache, and a preview from an old index would not be true. */
export async function updateRepositories(helm: Helm, context: RunContext): Promise<void> {
  const { rc, stdout, stderr } = await oneAtATime(context, () => helm.attempt({ verb: 'repo update' }));
  context.shared(refresh).owed = false;
  // One dead repository fails the command on Helm 4 only. If the chart is in that one, fetching it will fail.
  const complaints = `${stdout}\n${rc === 0 ? '' : stderr}`.match(/(?:Unable to get an update|Error:).*/g) ?? [];
  if (complaints[0] && !stderr.includes('no repositories found')) context.warn(`helm repo update: ${complaints[0]}`);
}

/** Takes `user:password@` out of a URL, so that it reaches neither an argument nor the output. */
export function splitCredentials(url: string, context: RunContext): Credentials & { readonly url: string } {
  if (!/^\w+:\/\/[^/]*@/.test(url) || !URL.canParse(url)) return { url };
  const parsed = new URL(url);
  const [username, password] = [parsed.username, parsed.password].map((part) => unescapeUrl(part));
  for (const secret of [parsed.password || parsed.username, password]) if (secret) context.secret(secret);
  return { url: url.replace(/\/\/[^/]*@/, '//'), username, password };
}
