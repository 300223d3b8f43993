/** A release's diff as text in the layout of the helm-diff plugin, which playbooks read from `diff.prepared`. */
import { diffLines } from 'diff';
import { nameOf, namespaceOf, textAt } from '../k8s/objects.ts';
import { maskSecrets } from '../redaction.ts';
import type { Diff } from '../resources.ts';
import { type Dict, dictGet, type Value } from '../values.ts';
import { dumpYaml } from '../yaml/dump.ts';
import { asDict } from './tree.ts';

/** Finding the shortest diff is quadratic in its length. Past this many changed lines, both sides are given whole. */
const LONGEST_EDIT = 2000;

function textOf(object: Value | undefined): string {
  // A manifest inside a text could not be recognised once its lines have signs.
  return object ? dumpYaml(maskSecrets(object), { width: -1, sortKeys: true, literalBlocks: true }) : '';
}

function signed(text: string, sign: string): string {
  return text.replace(/[^\n]*\n/g, (line) => `${sign} ${line}`);
}

function changedLines(before: string, after: string): string {
  const parts = before && after ? diffLines(before, after, { maxEditLength: LONGEST_EDIT }) : undefined;
  if (!parts) return signed(before, '-') + signed(after, '+');
  return parts.map(({ value, added, removed }) => signed(value, added ? '+' : removed ? '-' : ' ')).join('');
}

function heading(object: Dict, namespace: string): string {
  const group = textAt(object, 'apiVersion')?.split('/')[0];
  return `${namespaceOf(object) ?? namespace}, ${nameOf(object)}, ${textAt(object, 'kind')} (${group})`;
}

/** `diff` holds objects by address, as `diffObjects` gives them. */
export function withPreparedText(diff: Diff, namespace: string): Diff {
  const sides = [asDict(diff.before), asDict(diff.after)];
  const sections = [...new Set(sides.flatMap((side) => Object.keys(side)))].map((address) => {
    const [before, after] = sides.map((side) => dictGet(side, address));
    const what = before && after ? 'has changed' : after ? 'has been added' : 'has been removed';
    return `${heading(asDict(after ?? before), namespace)} ${what}:\n${changedLines(textOf(before), textOf(after))}`;
  });
  return { ...diff, prepared: sections.join('') };
}
