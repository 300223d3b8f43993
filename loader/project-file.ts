/** runbook's own settings. Each comes from its flag, else its environment variable, else the project's runbook.yaml. */
import { join, resolve } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath, isFile, readText } from '../module_utils/files.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { type Dict, isDict, type Value } from '../module_utils/values.ts';
import { keyPositionOf, parseSource, positionOf } from '../module_utils/yaml/parse.ts';
import { parseAnsibleVersion } from './ansible-version.ts';

interface Setting {
  readonly flag: string;
  readonly variable: string;
  /** Completes "NAME must be". */
  readonly expected: string;
  readonly hint: string;
  /** Gives `undefined` for a value that is not valid. */
  parse(value: Value, toPath: (path: string) => string): unknown;
}

const SETTINGS = {
  state: {
    flag: '--state',
    variable: 'RUNBOOK_STATE',
    expected: 'a path or a URL',
    hint: 'Write: state: PATH, k8s://NAMESPACE/NAME or s3://BUCKET/KEY.',
    parse(value, toPath): string | undefined {
      if (typeof value !== 'string' || value === '') return undefined;
      return /^\w+:\/\//.test(value) ? value : toPath(value);
    },
  },
  python_modules: {
    flag: '--python-module',
    variable: 'RUNBOOK_PYTHON_MODULES',
    expected: 'a list of the names of modules',
    hint: 'Write: python_modules: [unarchive, kubernetes.core.helm]',
    parse(value): string[] | undefined {
      const names = typeof value === 'string' ? value.split(',') : value;
      return Array.isArray(names) && names.every((name) => typeof name === 'string')
        ? names.map((name) => name.trim())
        : undefined;
    },
  },
  ansible_version: {
    flag: '--ansible-version',
    variable: 'RUNBOOK_ANSIBLE_VERSION',
    expected: 'a release of ansible-core from 2.15 to 2.20',
    hint: 'Write, for example: ansible_version: "2.18"',
    parse: parseAnsibleVersion,
  },
} satisfies Record<string, Setting>;

type Name = keyof typeof SETTINGS;

export interface SettingPlaces {
  /** Where runbook.yaml is sought. */
  readonly folder: string;
  readonly cwd: string;
  readonly env: Environment;
}

function readProjectFile(folder: string): Dict {
  const file = join(folder, 'runbook.yaml');
  const settings = isFile(file) ? parseSource(readText(file), { file }) : null;
  // A list is a playbook that happens to have this name.
  if (settings === null || Array.isArray(settings)) return {};
  const names = Object.keys(SETTINGS);
  const hint = `The settings are: ${names.join(', ')}.`;
  if (!isDict(settings))
    throw new RunbookError('Expected a map of settings', { position: { file, line: 1, column: 1 }, hint });
  const unknown = Object.keys(settings).find((key) => !names.includes(key));
  if (unknown === undefined) return settings as Dict;
  const position = keyPositionOf(settings, unknown);
  throw new RunbookError(`Unknown setting '${unknown}'`, { position, hint: didYouMean(unknown, names) ?? hint });
}

/** `given` is the flag's value. A path is made absolute. */
export function projectSetting<N extends Name>(
  name: N,
  given: string | undefined,
  { folder, cwd, env }: SettingPlaces,
): ReturnType<(typeof SETTINGS)[N]['parse']> | undefined {
  const setting: Setting = SETTINGS[name];
  if (given === '') throw new RunbookError(`${setting.flag} is empty`);
  const text = given ?? env[setting.variable];
  const file = text ? undefined : readProjectFile(folder);
  const value = file ? file[name] : text;
  if (value === undefined) return undefined;
  const parsed = setting.parse(value, (path) => resolve(file ? folder : cwd, expandPath(path, env)));
  if (parsed !== undefined) return parsed as ReturnType<(typeof SETTINGS)[N]['parse']>;
  if (!file) throw new RunbookError(`${given ? setting.flag : setting.variable} must be ${setting.expected}`);
  throw new RunbookError(`${name} must be ${setting.expected}`, {
    position: positionOf(file, name),
    hint: setting.hint,
  });
}
