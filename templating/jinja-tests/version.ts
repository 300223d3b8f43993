/** The four ways in which the `version` test orders versions. Each turns a version into a key to compare. */
import { fail } from '../errors.ts';
import { order } from '../python/compare.ts';

type Key = unknown[];

const numberOrText = (part: string): number | string => (/^\d+$/.test(part) ? Number(part) : part);

/** Numbers sort before words, and a version with such a suffix sorts before the one without. */
const labelKey = (label: string, separator: RegExp): Key =>
  label.split(separator).map((part) => (/^\d+$/.test(part) ? [0, Number(part)] : [1, part]));

function loose(version: string): Key {
  return version
    .split(/(\d+|[a-z]+|\.)/)
    .filter((part) => part !== '' && part !== '.')
    .map(numberOrText);
}

function strict(version: string): Key | undefined {
  const [, major, minor, patch = 0, stage = 'final', number = 0] =
    /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(version) ?? [];
  return major ? [Number(major), Number(minor), Number(patch), stage, Number(number)] : undefined;
}

function semantic(version: string): Key | undefined {
  const found = /^((?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2})(?:-([\da-z.-]+))?(?:\+[\da-z.-]+)?$/i.exec(version);
  return found ? [loose(found[1] ?? ''), found[2] === undefined, labelKey(found[2] ?? '', /\./)] : undefined;
}

const PEP_440 =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;

function pep440(version: string): Key | undefined {
  const [, epoch = 0, release, stage, number = 0, short, post = short, dev, local] =
    PEP_440.exec(version.trim().toLowerCase()) ?? [];
  if (!release) return undefined;
  const rank = stage ? (/^[ab]/.exec(stage)?.[0] ?? 'c') : post === undefined && dev !== undefined ? '' : 'final';
  const localKey = local?.split(/[-_.]/).map((part) => (/^\d+$/.test(part) ? [1, Number(part)] : [0, part])) ?? [];
  return [
    Number(epoch),
    loose(release.replace(/(?:\.0+)+$/, '')),
    rank,
    Number(number),
    Number(post ?? -1),
    Number(dev ?? Infinity),
    localKey,
  ];
}

const SCHEMES = new Map([
  ['loose', loose],
  ['strict', strict],
  ['semver', semantic],
  ['semantic', semantic],
  ['pep440', pep440],
]);

export function compareVersions(left: string, right: string, scheme: string): number {
  const toKey =
    SCHEMES.get(scheme) ?? fail(`Invalid version type (${scheme}). Must be one of ${[...SCHEMES.keys()].join(', ')}`);
  const key = (version: string): Key =>
    toKey(version) ?? fail(`Version comparison failed: '${version}' is not a ${scheme} version`);
  return order(key(left), key(right));
}
