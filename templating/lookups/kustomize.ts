import { basename, delimiter, resolve } from 'node:path';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { findProgram, runProcess } from '../../module_utils/process.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Spec } from '../../module_utils/spec/types.ts';
import { validateArguments } from '../../module_utils/spec/validate.ts';
import { type Dict, isDict, type Value } from '../../module_utils/values.ts';
import { type BuiltinContext, withoutStrays } from './options.ts';

const spec = {
  dir: { type: 'str', default: '.' },
  binary_path: { type: 'path' },
  opt_dirs: { type: 'list', elements: 'path', default: [] },
  enable_helm: { type: 'bool', default: false },
  environment: { type: 'raw', aliases: ['enviroment'] },
} as const satisfies Spec;

function parseEnvironment(given: Value | undefined): Record<string, string> {
  if (isDict(given)) return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, pythonStr(value)]));
  const pairs = pythonStr(given ?? '')
    .split(/\s+/)
    .filter(Boolean);
  if (pairs.some((pair) => !pair.includes('='))) {
    throw new RunbookError('environment must be a dict, or NAME=VALUE pairs separated by spaces');
  }
  return Object.fromEntries(pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]));
}

export default async function kustomize(terms: Value[], options: Dict, context: BuiltinContext): Promise<Value[]> {
  const params = validateArguments(
    { name: 'kustomize', spec },
    withoutStrays('kustomize', options, spec, context),
    context,
  );
  if (terms.length > 0) context.warn("The kustomize lookup takes its folder as dir='...', so its terms have no effect");
  const search = {
    PATH: [...params.opt_dirs.map((folder) => resolve(context.cwd, folder)), context.env.PATH].join(delimiter),
  };
  const program = params.binary_path ?? findProgram('kustomize', search) ?? findProgram('kubectl', search);
  if (!program) {
    throw new RunbookError("Failed to find required executable 'kubectl' and 'kustomize' in paths", {
      hint: 'Install either, or set binary_path.',
    });
  }
  const tool = ['kustomize', 'kubectl'].find((name) => basename(program).includes(name));
  if (!tool)
    throw new RunbookError(`unexpected tool provided as parameter ${program}, expected one of kustomize, kubectl.`);
  const args = [
    tool === 'kustomize' ? 'build' : 'kustomize',
    ...(params.enable_helm ? ['--enable-helm'] : []),
    '--',
    params.dir,
  ];
  const folder = resolve(context.cwd, params.dir);
  if (isFolder(folder)) context.scope.evaluation.beforeRead('file', folder);
  else context.scope.evaluation.beforeRead('run-time', 'a URL');
  const env = { ...context.env, ...parseEnvironment(params.environment) };
  const { code, stdout, stderr } = await runProcess(program, args, {
    env,
    cwd: context.cwd,
    signal: context.signal,
  }).catch((cause: unknown) => {
    throw new RunbookError(`Could not run ${program}: ${errorMessage(cause)}`, { cause });
  });
  if (code !== 0) throw new RunbookError(`kustomize command failed. exit code: ${code}, error: ${stderr.trim()}`);
  return [stdout];
}
