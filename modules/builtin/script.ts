import { basename } from 'node:path';
import { join, quote } from 'shlex';
import { splitWords } from '../../module_utils/builtin/programs.ts';
import { localShell, type Shell, scriptResult } from '../../module_utils/builtin/shell-script.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import type { Params } from '../../module_utils/spec/types.ts';

const spec = {
  cmd: { type: 'str', required: true },
  chdir: { type: 'str' },
  creates: { type: 'str' },
  removes: { type: 'str' },
  executable: { type: 'str' },
} as const;

type ScriptParams = Params<typeof spec>;

/** One word for a shell, in which a leading `~/` is still the home. */
function pathWord(path: string): string {
  return path.startsWith('~/') ? `~/${quote(path.slice(2))}` : quote(path);
}

async function reasonToSkip({ creates, removes }: ScriptParams, host: Shell): Promise<string | undefined> {
  const exists = async (path: string): Promise<boolean> => (await host.shell(`test -e ${pathWord(path)}`)).code === 0;
  if (creates && (await exists(creates))) return `${creates} exists, matching creates option`;
  return removes && !(await exists(removes)) ? `${removes} does not exist, matching removes option` : undefined;
}

async function upload(name: string, content: Buffer, host: Shell): Promise<string> {
  const file = `"$d"/${quote(name)}`;
  const folder = '"${HOME:-/tmp}"/.ansible/tmp';
  // /tmp may forbid running programs, so it serves only a user who has no home.
  const make = `d=$(mkdir -p ${folder} 2>/dev/null && mktemp -d ${folder}/runbook-XXXXXX 2>/dev/null || mktemp -d)`;
  const { code, stdout, stderr } = await host.shell(
    `${make} && cat >${file} && chmod u+x ${file} && printf %s "$d"`,
    content,
  );
  if (code !== 0) throw new ModuleError(`Could not copy the script: ${stderr.trim()}`);
  return stdout;
}

async function run(params: ScriptParams, context: ModuleContext, host: Shell): Promise<ModuleResult> {
  const { cmd, chdir, executable } = params;
  const msg = await reasonToSkip(params, host);
  if (msg) return { changed: false, skipped: true, msg };
  if (chdir && !chdir.startsWith('/'))
    throw new ModuleError(`chdir ${chdir} must be an absolute path for a Unix-aware remote node`);
  const [name = '', ...args] = await splitWords(cmd);
  const path = context.findFile(name, 'files');
  if (context.checkMode) {
    return params.creates || params.removes
      ? { changed: true }
      : { skipped: true, msg: 'Check mode is not supported for this task.' };
  }
  const folder = await upload(basename(path), context.readFile(path), host);
  const program = [...(await splitWords(executable ?? '')), `${folder}/${basename(path)}`, ...args];
  const cleanUp = `trap ${quote(join(['rm', '-rf', folder]))} EXIT; trap 'exit 1' HUP TERM`;
  return scriptResult(await host.shell(`${cleanUp}; ${chdir ? `cd ${quote(chdir)} && ` : ''}${join(program)}`));
}

export default defineModule({
  name: 'script',
  spec,
  freeForm: 'cmd',
  checkMode: 'partial',
  run: (params, context) => run(params, context, localShell(context)),
  remote: { needsOnlyShell: true, run: ({ local }, context, host) => run(local, context, host) },
});
