import { createRequire } from 'node:module';
import type * as JsDiff from 'diff';
import { type Diff, OWNER_ANNOTATION } from '../module_utils/resources.ts';
import { type Dict, isDict, type Value } from '../module_utils/values.ts';
import { dumpYaml } from '../module_utils/yaml/dump.ts';
import { oneLine, printable, type Style } from './style.ts';

const BOOKKEEPING = ['managedFields', 'resourceVersion', 'uid', 'generation', 'creationTimestamp', 'selfLink'];
const BOOKKEEPING_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  OWNER_ANNOTATION,
];

/** Finding the shortest diff is quadratic in its length. Past this many changed lines, both sides are shown whole. */
const LONGEST_EDIT = 2000;

/** A unified diff, or no lines when the sides read the same. `subject` heads a side that has no header of its own. */
export function diffLines(diff: Diff, style: Style, subject?: string): string[] {
  const body = hunks(sideText(diff.before), sideText(diff.after));
  if (body.length === 0) return [];
  const header = (side: string, name: string | undefined = subject): string =>
    name ? `${side}: ${oneLine(name)}` : side;
  const tints: Record<string, (text: string) => string> = { '+': style.green, '-': style.red, '@': style.cyan };
  return [
    style.red(`--- ${header('before', diff.before_header)}`),
    style.green(`+++ ${header('after', diff.after_header)}`),
    ...body.map((line) => (tints[line.charAt(0)] ?? String)(printable(line))),
  ];
}

export function yamlText(value: Value): string {
  return dumpYaml(value, { width: -1, sortKeys: true, literalBlocks: true });
}

function hunks(before: string, after: string): string[] {
  if (before === after) return [];
  // Loaded here because most runs show no diff, and a view cannot wait for an import.
  const { structuredPatch } = createRequire(import.meta.url)('diff') as typeof JsDiff;
  const patch =
    before && after
      ? structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: LONGEST_EDIT })
      : undefined;
  const lines = before.split('\n');
  return (patch?.hunks ?? [wholeHunk(before, after)]).flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@${enclosingObject(lines, hunk)}`,
    ...hunk.lines,
  ]);
}

/** A release's diff holds many objects, each under a key such as `Deployment/web`. This names the one that a hunk starts in. */
function enclosingObject(lines: readonly string[], { oldStart }: JsDiff.StructuredPatchHunk): string {
  const index = lines.findLastIndex((line, at) => at < oldStart && /^\S/.test(line));
  const address = /^([A-Z][\w.]*\/\S+):$/.exec(lines[index] ?? '')?.[1];
  return address && index < oldStart - 1 ? ` ${address}` : '';
}

function wholeHunk(before: string, after: string): JsDiff.StructuredPatchHunk {
  const marked = (text: string, sign: string): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line);
  const [removed, added] = [marked(before, '-'), marked(after, '+')];
  return {
    oldStart: Math.min(1, removed.length),
    oldLines: removed.length,
    newStart: Math.min(1, added.length),
    newLines: added.length,
    lines: [...removed, ...added],
  };
}

function sideText(side: Value | undefined): string {
  if (typeof side === 'string') return side;
  const shown = isDict(side) ? withoutBookkeeping(side) : (side ?? {});
  return isDict(shown) && Object.keys(shown).length === 0 ? '' : yamlText(shown);
}

function withoutBookkeeping(object: Dict): Dict {
  if (!isDict(object.metadata)) return object;
  const { annotations } = object.metadata;
  const metadata = without(object.metadata, [...BOOKKEEPING, 'annotations']);
  const kept = isDict(annotations) ? without(annotations, BOOKKEEPING_ANNOTATIONS) : {};
  if (Object.keys(kept).length > 0) metadata.annotations = kept;
  return { ...without(object, ['status', 'metadata']), ...(Object.keys(metadata).length > 0 && { metadata }) };
}

function without(dict: Dict, keys: readonly string[]): Dict {
  return Object.fromEntries(Object.entries(dict).filter(([key]) => !keys.includes(key)));
}
