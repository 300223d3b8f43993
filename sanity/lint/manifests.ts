/** Checks the Kubernetes objects that a task gives inline or by `src`, for what any API server would refuse. */
import { isMapping, startOf } from '../../loader/data.ts';
import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { splitDocuments, toManifests } from '../../module_utils/manifests.ts';
import { pythonType } from '../../module_utils/python/repr.ts';
import { dictGet } from '../../module_utils/values.ts';
import { looksLikeTemplate, type Source, type SourceDict } from '../../templating/source.ts';
import { type Call, given } from './arguments.ts';
import { isUnknown, report, type Scope } from './context.ts';
import { attempt, need, readOnce } from './files.ts';
import { locateArgument } from './locate.ts';

type Path = readonly (string | number)[];
type Flaws = Iterable<readonly [path: Path, message: string]>;

/** Any of these options stands in for an object's name. */
const NAMING_OPTIONS = ['name', 'generate_name', 'label_selectors', 'delete_all'];

/** `undefined` when the value is certainly absent. A template, or a templated key, may stand for anything. */
function valueAt(value: Source | undefined, [key, ...rest]: readonly string[]): Source | undefined {
  if (key === undefined || isUnknown(value)) return value ?? undefined;
  if (!isMapping(value)) return undefined;
  return valueAt(dictGet(value, key), rest) ?? Object.keys(value).find(looksLikeTemplate);
}

function* hasIdentity(object: SourceDict, call: Call): Flaws {
  if (call.open) return;
  if (valueAt(object, ['kind']) === undefined && !given(call, 'kind')) yield [[], "The object has no 'kind'"];
  const named = ['name', 'generateName'].some((key) => valueAt(object, ['metadata', key]) !== undefined);
  // A review, such as SelfSubjectAccessReview, is a question to the server and is never stored.
  const isReview = typeof object.kind === 'string' && object.kind.endsWith('Review');
  if (!named && !isReview && !NAMING_OPTIONS.some((option) => given(call, option))) {
    yield [['metadata'], "The object has no 'metadata.name'"];
  }
}

function* holdsOnlyText(object: SourceDict, call: Call): Flaws {
  // A deletion reads only the name.
  if ((given(call, 'state')?.value ?? 'present') === 'absent') return;
  const maps = [
    ['metadata', 'labels'],
    ['metadata', 'annotations'],
    ...(object.kind === 'ConfigMap' || object.kind === 'Secret' ? [['data'], ['stringData']] : []),
  ];
  for (const path of maps) {
    const map = valueAt(object, path);
    for (const [key, value] of isMapping(map) ? Object.entries(map) : []) {
      if (value === null || typeof value === 'string' || isUnknown(value)) continue;
      yield [[...path, key], `'${key}' in ${path.join('.')} must be a string, not ${pythonType(value)}; quote it`];
    }
  }
}

function* flawsIn(value: Source, call: Call, path: Path = []): Flaws {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* flawsIn(item, call, [...path, index]);
  } else if (typeof value === 'string') {
    for (const [, message] of flawsIn(parsed(value), call)) yield [path, message];
  } else if (isMapping(value) && value.items !== undefined) {
    // The items of a typed list may leave out their kind.
    if (value.kind === 'List') yield* flawsIn(value.items, call, [...path, 'items']);
  } else if (isMapping(value) && Object.keys(value).length > 0) {
    for (const rule of [hasIdentity, holdsOnlyText]) {
      for (const [inner, message] of rule(value, call)) yield [[...path, ...inner], message];
    }
  }
}

/** Inline text that does not parse is reported with the task's other arguments. */
function parsed(text: string): Source {
  try {
    return toManifests(text);
  } catch (error) {
    if (error instanceof RunbookError) return null;
    throw error;
  }
}

/** Only the k8s module is known to need whole objects; another may take a part of one. */
function needsWholeObjects({ action }: Call): boolean {
  return action.module.traits.creates === 'manifests';
}

function checkSrc(call: Call, scope: Scope, position: Position): void {
  const file = need(call.values.src, 'files', scope, position);
  const text = readOnce(file, scope);
  if (file === undefined || text === undefined) return;
  const objects = attempt(scope, 'invalid-manifest', startOf(file), () => toManifests(text, { file }));
  for (const document of objects && needsWholeObjects(call) ? splitDocuments(text, { file }) : []) {
    for (const [, message] of flawsIn(document.value, call))
      report(scope, 'invalid-manifest', message, document.position());
  }
}

export function checkManifests(call: Call, scope: Scope): void {
  if (call.module.spec.resource_definition?.type !== 'manifests') return;
  const at = (path: Path): Position => locateArgument(call.action.args, path, scope) ?? call.task.position;
  if (call.values.src !== undefined) checkSrc(call, scope, at(['src']));
  const inline = needsWholeObjects(call) ? given(call, 'resource_definition') : undefined;
  for (const [path, message] of inline ? flawsIn(inline.value, call, [inline.key]) : []) {
    report(scope, 'invalid-manifest', message, at(path));
  }
}
