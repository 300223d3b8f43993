/** Checks that each `notify` has a handler. */
import { basename } from 'node:path';
import { isMapping } from '../../loader/data.ts';
import type { Play, Problem, Step } from '../../loader/playbook.ts';
import { walkTasks } from '../../loader/walk.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { isDict } from '../../module_utils/values.ts';
import { looksLikeTemplate } from '../../templating/source.ts';
import { lenient, report } from './context.ts';
import type { PlayContents } from './steps.ts';

function namesOf(handlers: readonly Step[], role?: string): string[] {
  const prefixes = role === undefined ? [''] : ['', `${role} : `, `${basename(role).replace(/.*\./, '')} : `];
  return walkTasks(handlers).flatMap(({ name, listen }) => [
    ...(name === undefined ? [] : prefixes.map((prefix) => prefix + name)),
    ...listen,
  ]);
}

/** The loader leaves out a handler that it cannot read. It is reported for that, and is not also missing. */
function namesAnywhereIn(source: unknown): string[] {
  const containers = new Set([source]);
  const names: unknown[] = [];
  for (const container of containers) {
    if (isDict(container)) names.push(container.name, container.listen);
    if (isDict(container) || Array.isArray(container)) Object.values(container).forEach((item) => containers.add(item));
  }
  return names.flat().filter((name) => typeof name === 'string');
}

/** A templated name may become anything that starts and ends as it does. */
function mayBe(handler: string, wanted: string): boolean {
  if (!looksLikeTemplate(handler)) return handler === wanted;
  return wanted.startsWith(handler.slice(0, handler.indexOf('{'))) && wanted.endsWith(handler.replace(/.*\}/s, ''));
}

function hidesHandlers({ code, position }: Problem): boolean {
  if (code === 'role-not-found' || code === 'early-variable') return true;
  return (code === 'syntax-error' || code === 'file-not-found') && position.file.includes('/handlers');
}

export function checkHandlers(play: Play, contents: PlayContents, problems: readonly Problem[]): void {
  const { lint } = contents.scope;
  if (contents.hasUnknownRole) return;
  const someAreUnread = problems.some(hidesHandlers);
  const names = [
    ...namesOf(play.handlers),
    ...contents.steps.flatMap(({ step }) => (step.kind === 'role' ? namesOf(step.handlers, step.name) : [])),
  ];
  const flawedFiles = new Set(
    problems.filter(({ neededBy, severity }) => !neededBy && severity === 'error').map(({ position }) => position.file),
  );
  const leftOut = [...flawedFiles].flatMap((file) => namesAnywhereIn(lint.sourceOf(file)));

  for (const { step, scope } of contents.steps) {
    const { notify } = step.keywords;
    for (const wanted of notify && !isMapping(notify.value) ? [notify.value].flat() : []) {
      if (!notify || typeof wanted !== 'string' || names.some((name) => mayBe(name, wanted))) continue;
      if (leftOut.includes(wanted.replace(/.* : /, ''))) continue;
      const message = `There is no handler named '${wanted}', and none listens for it`;
      report(
        someAreUnread ? lenient(scope) : scope,
        'unknown-handler',
        message,
        notify.position,
        didYouMean(wanted, names),
      );
    }
  }
}
