import { compactJson } from '../module_utils/json.ts';
import { pythonJson } from '../module_utils/python/json.ts';
import { type Dict, isDict, type Value } from '../module_utils/values.ts';
import type { EventOf } from '../events/types.ts';
import { labelText } from '../events/phrases.ts';
import { contextLines, indented } from './diagnostic.ts';
import { yamlText } from './diff.ts';
import { oneLine, printable, type Style, type Tint, truncate } from './style.ts';

export type TaskEnd = EventOf<'task_complete'>;

export interface ResultOptions {
  readonly style: Style;
  readonly verbosity: number;
  readonly cwd: string;
  readonly columns?: number | undefined;
}

const STATUS: Readonly<Record<TaskEnd['status'], { word: string; tint: Tint }>> = {
  ok: { word: 'ok', tint: 'green' },
  changed: { word: 'changed', tint: 'yellow' },
  skipped: { word: 'skipping', tint: 'cyan' },
  failed: { word: 'failed', tint: 'red' },
};

/** Without -v: the width of a loop label, and how many last lines of a failed command's output are shown. */
const LABEL_WIDTH = 100;
const OUTPUT_LINES = 15;

/** The keys of a failed result that help to explain it. */
const EVIDENCE = ['assertion', 'cmd', 'rc', 'attempts', 'stdout', 'stderr', 'module_stdout'];

export function resultLines(event: TaskEnd, options: ResultOptions): string[] {
  if (event.status === 'failed') return failureLines(event, options);
  if (event.task.module === 'meta' && event.status === 'ok') return [];
  const { word, tint } = STATUS[event.status];
  const item = event.item ? ` => ${itemText(event, options)}` : '';
  if (event.unknown) {
    return [`unknown: [${oneLine(event.task.host)}]${item}`, ...indented(labelText(event.result.msg ?? ''))].map(
      options.style.yellow,
    );
  }
  const included = includedName(event);
  if (included) return [options.style.cyan(`included: ${included} for ${oneLine(event.task.host)}${item}`)];
  const shown = (event.show_result && event.status !== 'skipped') || options.verbosity > 0;
  const text = `${word}: [${oneLine(event.task.host)}]${item}${shown ? ` => ${resultText(event, options)}` : ''}`;
  return text.split('\n').map(options.style[tint]);
}

function includedName(event: TaskEnd): string | undefined {
  if (event.status !== 'ok' || !['include_tasks', 'include_role'].includes(event.task.module)) return undefined;
  const { include, include_args } = event.result;
  const name = include ?? (isDict(include_args) ? include_args.name : undefined);
  return typeof name === 'string' ? oneLine(name) : undefined;
}

function failureLines(event: TaskEnd, options: ResultOptions): string[] {
  const { style, cwd, verbosity, columns } = options;
  const host = oneLine(event.task.host);
  const heading = event.item
    ? `failed: [${host}] ${itemText(event, options)}`
    : `fatal: [${host}]: ${event.result.unreachable ? 'UNREACHABLE' : 'FAILED'}!`;
  const message = failureMessage(event);
  const evidence =
    verbosity > 0 ? indented(yamlText(shownKeys(event.result, verbosity, ['msg']))) : evidenceLines(event);
  return [
    ...[heading, ...indented(message, '  ', columns)].map(style.red),
    ...evidence,
    ...(event.diagnostic ? contextLines(event.diagnostic, style, cwd, columns) : []),
  ];
}

export function failureMessage({ diagnostic, result }: TaskEnd): string {
  return diagnostic?.summary || labelText(result.msg ?? result.censored ?? 'The task failed');
}

function evidenceLines(event: TaskEnd): string[] {
  const message = failureMessage(event);
  return EVIDENCE.flatMap((key) => {
    const text = evidenceText(event.result[key] ?? '').trimEnd();
    if (!text || (key.startsWith('std') && message.includes(text))) return [];
    const lines = text.split('\n');
    if (lines.length === 1) return [`  ${key}: ${truncate(printable(text), 2000)}`];
    const cut = lines.length > OUTPUT_LINES ? ` (the last ${OUTPUT_LINES} of ${lines.length} lines; -v shows all)` : '';
    return [`  ${key}:${cut}`, ...indented(lines.slice(-OUTPUT_LINES).join('\n'), '    ')];
  });
}

function evidenceText(value: Value): string {
  return Array.isArray(value) ? value.map(labelText).join(' ') : labelText(value);
}

function itemText({ item }: TaskEnd, { verbosity }: ResultOptions): string {
  const label = oneLine(labelText(item?.label ?? null));
  return `(item=${verbosity > 0 ? label : truncate(label, LABEL_WIDTH)})`;
}

function resultText(event: TaskEnd, { verbosity }: ResultOptions): string {
  const isDebug = event.task.prints === true && event.status !== 'skipped';
  const loopKeys = event.item && isDebug ? loopBookkeeping(event.result) : [];
  const result = shownKeys(event.result, verbosity, isDebug ? ['changed', ...loopKeys] : []);
  // As JSON, the lines of a message would run together.
  if (isDebug && typeof result.msg === 'string' && result.msg.trimEnd().includes('\n')) {
    return ['|', ...indented(result.msg, '    ')].join('\n');
  }
  const spread = event.show_result || verbosity > 2;
  return printable(
    spread ? pythonJson(result, { indent: 4, sortKeys: true, ensureAscii: false }) : compactJson(result),
  );
}

/** A loop adds its variables to each result. They stay if they are all that `debug: var=` asked for. */
function loopBookkeeping(result: Dict): string[] {
  const variables = [result.ansible_loop_var, result.ansible_index_var].filter((name) => typeof name === 'string');
  const added = ['ansible_loop_var', 'ansible_index_var', 'ansible_loop'];
  const asked = Object.keys(result).some((key) => ![...added, ...variables, 'changed', 'failed'].includes(key));
  return asked ? [...added, ...variables] : added;
}

function shownKeys(result: Dict, verbosity: number, omitted: readonly string[]): Dict {
  const hidden = ['failed', 'skipped', ...omitted, ...(verbosity < 3 ? ['invocation', 'diff'] : [])];
  return Object.fromEntries(Object.entries(result).filter(([key]) => !hidden.includes(key)));
}
