/** Gives Python a play's variables as they are written, since plugins render what they need. */
import { RunbookError } from '../../module_utils/errors.ts';
import { dictEntries, dictFrom, dictGet, isDict } from '../../module_utils/values.ts';
import { Deferred, needsRendering, ScopeView, type Source, type Variables } from '../../templating/index.ts';
import { toWire } from './wire.ts';

/** Decrypts vault values and gathers facts. */
async function opened(source: Source): Promise<Source> {
  if (!needsRendering(source)) return source;
  if (source instanceof Deferred) return opened(await source.read());
  if (Array.isArray(source)) return Promise.all(source.map(opened));
  if (!isDict(source)) return source;
  return dictFrom(
    await Promise.all(dictEntries<Source>(source).map(async ([key, item]) => [key, await opened(item)] as const)),
  );
}

/** All but `hostvars`, for which Python asks host by host. */
export async function variablesToWire(variables: Variables): Promise<unknown> {
  const entries: [string, Source][] = [];
  for (const name of variables.names()) {
    try {
      const source = name === 'hostvars' ? undefined : variables.get(name);
      if (source !== undefined) entries.push([name, await opened(source)]);
    } catch (error) {
      // A value that cannot be read, such as one whose vault has no password, is undefined to the plugin.
      if (!(error instanceof RunbookError)) throw error;
    }
  }
  return toWire(dictFrom(entries));
}

/** Answers the questions behind `hostvars`. */
export async function answerAboutHosts(variables: Variables, question: string, host = ''): Promise<unknown> {
  const hosts = variables.get('hostvars');
  if (!isDict(hosts)) return question === 'hosts' ? [] : null;
  if (question === 'hosts') return Object.keys(hosts);
  const view = dictGet<Source>(hosts, host);
  return view instanceof ScopeView ? variablesToWire(view.variables()) : null;
}
