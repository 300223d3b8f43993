import { basename } from 'node:path';
import { ModuleError } from '../../errors.ts';
import { matchesGlob } from '../glob.ts';
import { readTransform } from './transform.ts';
import type { ArchiveEntry } from './types.ts';

export interface Selection {
  readonly include: string[];
  readonly exclude: string[];
  readonly transforms: ((name: string) => string)[];
  stripComponents: number;
  flatten: boolean;
  keepOwners: boolean;
  keepModes: boolean;
  /** A pattern in `include` must match from the start of a name. */
  anchored: boolean;
}

/** An entry to unpack. */
export interface Placement extends ArchiveEntry {
  /** Under the destination. Empty for a folder that stands for the destination itself, as `./` does. */
  readonly path: string;
  /** As tar would list it. */
  readonly listed: string;
}

/** These ask for what happens anyway. */
const IMPLIED_OPTIONS = ['--wildcards', '--overwrite', '--show-transformed-names', '--show-stored-names'];

/** Takes the options of tar and unzip that playbooks pass in `extra_opts`. */
export function readSelection(
  include: readonly string[],
  exclude: readonly string[],
  extraOptions: readonly string[],
): Selection {
  const selection: Selection = {
    include: [...include],
    exclude: [...exclude],
    transforms: [],
    stripComponents: 0,
    flatten: false,
    keepOwners: true,
    keepModes: true,
    anchored: true,
  };
  const words = [...extraOptions];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name = word, inline] = /^(--[\w-]+)[= ](.*)$/s.exec(word) ?? [];
    const value = (): string => inline ?? words.shift() ?? '';
    if (name.length >= '--strip'.length && '--strip-components'.startsWith(name))
      selection.stripComponents = Number(value());
    else if (name === '--exclude') selection.exclude.push(value());
    else if (name === '--transform' || name === '--xform') selection.transforms.push(readTransform(value()));
    else if (name === '--add-file') selection.include.push(value());
    else if (name === '--no-same-owner') selection.keepOwners = false;
    else if (name === '--no-same-permissions') selection.keepModes = false;
    else if (name === '--no-anchored') selection.anchored = false;
    else if (name === '-j') selection.flatten = true;
    else if (!name.startsWith('-')) selection.include.push(word);
    else if (!IMPLIED_OPTIONS.includes(name)) {
      throw new ModuleError(`runbook does not support ${name} in extra_opts`, {
        hint: 'Run tar or unzip with the command module.',
      });
    }
  }
  if (!Number.isInteger(selection.stripComponents) || selection.stripComponents < 0) {
    throw new ModuleError('--strip-components in extra_opts needs a whole number');
  }
  return selection;
}

function partsOf(name: string): string[] {
  return name.split('/').filter((part) => part !== '' && part !== '.');
}

/** As in tar, a pattern that matches a folder covers what is in it, and an exclusion may start at any level. */
function covers(pattern: string, name: string, atAnyLevel: boolean): boolean {
  const [wanted, parts] = [partsOf(pattern).join('/'), partsOf(name)];
  const starts = atAnyLevel ? [...parts.keys()] : [0];
  return starts.some((start) =>
    parts.some((_, end) => end >= start && matchesGlob(parts.slice(start, end + 1).join('/'), wanted)),
  );
}

/** A hard link becomes a copy of the archive's own file, so it can never name one outside. */
function resolveHardLinks(entries: readonly ArchiveEntry[]): ArchiveEntry[] {
  const earlier = new Map<string, ArchiveEntry>();
  return entries.map((entry) => {
    const original = entry.type === 'hardlink' ? earlier.get(partsOf(entry.source).join('/')) : entry;
    if (!original)
      throw new ModuleError(`Refusing to unpack: '${entry.name}' is a hard link to a file outside the archive`);
    const resolved = { ...original, name: entry.name };
    earlier.set(partsOf(entry.name).join('/'), resolved);
    return resolved;
  });
}

/** Chooses the entries and their paths. Throws, before anything is written, if one would leave the destination. */
export function selectEntries(entries: readonly ArchiveEntry[], selection: Selection, isZip = false): Placement[] {
  const includes = (pattern: string, name: string): boolean => covers(pattern, name, !selection.anchored);
  // For unzip, a pattern must match the whole name.
  const excludes = (pattern: string, name: string): boolean =>
    isZip ? matchesGlob(name, pattern) : covers(pattern, name, true);
  const missing = selection.include.find((pattern) => !entries.some(({ name }) => includes(pattern, name)));
  if (missing !== undefined) throw new ModuleError(`${missing}: Not found in archive`);
  const transform = (name: string): string => selection.transforms.reduce((text, step) => step(text), name);
  const placements = new Map<string, Placement>();
  for (const entry of resolveHardLinks(entries)) {
    const { name } = entry;
    if (selection.include.length > 0 && !selection.include.some((pattern) => includes(pattern, name))) continue;
    if (selection.exclude.some((pattern) => excludes(pattern, name))) continue;
    const renamed = transform(name);
    if (partsOf(renamed).includes('..'))
      throw new ModuleError(`Refusing to unpack: '${name}' points outside the destination`);
    // For tar a leading `./` counts as a component.
    const stripped = renamed.split('/').filter(Boolean).slice(selection.stripComponents).join('/');
    const isDirectory = entry.type === 'directory';
    const path = selection.flatten ? basename(name) : partsOf(stripped).join('/');
    if (isDirectory ? selection.flatten : path === '') continue;
    const listed = selection.flatten ? path : isDirectory && stripped ? `${stripped}/` : stripped;
    const source = entry.type === 'symlink' ? transform(entry.source) : entry.source;
    placements.set(path, { ...entry, path, listed, source });
  }
  for (const { name, path } of placements.values()) {
    const parents = path.split('/').map((_, depth, parts) => placements.get(parts.slice(0, depth).join('/')));
    const link = parents.find((parent) => parent?.type === 'symlink');
    if (link) throw new ModuleError(`Refusing to unpack: '${name}' would be written through the link '${link.name}'`);
  }
  return [...placements.values()];
}
