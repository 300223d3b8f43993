/** What a task could create, as far as its text tells without running it. */
import { isDict, type Value } from '../module_utils/values.ts';
import type { OutlineTask } from '../runner/tracking/ledger.ts';
import { RELEASE } from './record.ts';

/** Kinds in lower case. */
export type Reach = 'anything' | readonly string[];

/** Not a template, a short name, a plural or a List, which could each stand for another kind. */
function isPlainKind(kind: Value | undefined): kind is string {
  return typeof kind === 'string' && /^[A-Z][A-Za-z\d]{3,}$/.test(kind) && !/(?:List|[^s]s)$/.test(kind);
}

export function reachOf({ isInclude, traits: { creates, opaque }, args }: OutlineTask): Reach {
  if (isInclude || opaque || creates === 'anything') return 'anything';
  const state = args.state ?? args.release_state;
  if (creates === 'nothing' || state === 'absent' || state === 'patched') return [];
  if (creates === 'release') return [RELEASE];
  if (args.src || args.template) return 'anything';
  const definitions = [args.definition ?? args.resource_definition ?? args.inline ?? {}].flat();
  const fallback = creates === 'manifests' ? args.kind : creates;
  const kinds = definitions.map((one) => (isDict(one) ? (one.kind ?? fallback) : undefined));
  return kinds.length > 0 && kinds.every(isPlainKind) ? kinds.map((kind) => kind.toLowerCase()) : 'anything';
}

const FIXED_FILE = /^(?:[^{]+|\{\{\s*lookup\(\s*['"][\w.]*(?:file|template)['"],\s*['"][^'"]+['"]\s*\)[\s|\w]*\}\})$/;

const sourceOf = ({ args }: OutlineTask): Value | undefined =>
  args.src ?? args.template ?? args.definition ?? args.resource_definition;

/** Whether a template decides which manifests the task applies, and not only what is in them. */
export function choosesManifests(task: OutlineTask): boolean {
  const source = sourceOf(task);
  if (task.traits.creates === 'anything' || Object.keys(task.args).length === 0) return true;
  return [isDict(source) ? source.path : source]
    .flat()
    .some((each) => typeof each === 'string' && !FIXED_FILE.test(each));
}

/** The reach of a task whose manifests come from one fixed file, given the text of that and of all that it includes. */
export function reachThroughFiles(task: OutlineTask, texts: readonly string[]): Reach {
  const source = sourceOf(task);
  if (task.traits.creates !== 'manifests' || typeof source !== 'string' || !FIXED_FILE.test(source)) return 'anything';
  const text = texts.join('\n');
  const kinds = [...text.matchAll(/\bkind["']?: *["']?([^\s,"'}]*)/g)].map(([, kind]) => kind);
  // An expression at the start of a line may give a whole document.
  const isPlain = kinds.length > 0 && kinds.every(isPlainKind) && !/^(?:- )?\{\{/m.test(text);
  return isPlain ? kinds.map((kind) => kind.toLowerCase()) : 'anything';
}

/** A release counts as any kind, since an object may move out of it into a task. */
export function canCreate(reach: Reach, kind: string = RELEASE): boolean {
  return reach === 'anything' || (kind === RELEASE ? reach.length > 0 : reach.includes(kind.toLowerCase()));
}
