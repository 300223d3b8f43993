/** Python filters, tests and lookups, for templates. */
import type { PluginKind } from '../../loader/ansible.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { ExternalPlugin } from '../../templating/environment.ts';
import type { Variables } from '../../templating/index.ts';
import type { NoteKind } from './channel.ts';
import { answerAboutHosts } from './variables.ts';
import { fromWire, toWire } from './wire.ts';
import type { Worker } from './worker.ts';

export function pythonPlugin(worker: Worker, kind: PluginKind, name: string, variables: Variables): ExternalPlugin {
  return async (args, keywords, context) => {
    let unreadable: unknown;
    const variable = async (wanted: string): Promise<unknown[]> => {
      // To Python it is undefined, which is right for a plugin that only looks through all the variables.
      const value = await context.variable(wanted).catch((error: unknown) => void (unreadable = error));
      return value === undefined ? [] : [toWire(value)];
    };
    const answer = async (question: string, [subject = '']: string[]): Promise<unknown> => {
      if (question === 'variable') return variable(subject);
      return question === 'variable_names' ? context.variableNames() : answerAboutHosts(variables, question, subject);
    };
    const note = (what: NoteKind, text: string): void =>
      what === 'secret' ? context.secret(text) : context.warn(text);
    const params = { kind, name, args: toWire(args), keywords: toWire(keywords), folder: context.cwd };
    const { env, signal } = context;
    try {
      return fromWire(
        await worker.inFork('call_plugin', params, { env, signal, answer, note, reusable: true }),
        'objects',
      );
    } catch (error) {
      throw unreadable instanceof RunbookError ? unreadable : error;
    }
  };
}
