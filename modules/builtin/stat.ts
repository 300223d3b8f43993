import { accessSync, constants, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileTask, refuseOptions } from '../../module_utils/builtin/attributes.ts';
import { checksumOf } from '../../module_utils/builtin/content.ts';
import { followLink, statsOf } from '../../module_utils/builtin/paths.ts';
import { checksumAlgorithmOption, describeStats } from '../../module_utils/builtin/status.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { findProgram, runProcess } from '../../module_utils/process.ts';

const flagNames: Readonly<Record<string, string>> = {
  A: 'noatime',
  a: 'append',
  C: 'nocow',
  c: 'compressed',
  D: 'dirsync',
  d: 'nodump',
  E: 'encrypted',
  e: 'extents',
  I: 'indexed',
  i: 'immutable',
  j: 'journalled',
  N: 'inline',
  S: 'synchronous',
  s: 'zero',
  T: 'blockroot',
  t: 'notail',
  u: 'undelete',
};

function allows(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

/** What a program prints, or nothing when it is not installed or fails. */
async function ask(name: string, args: readonly string[], { env, signal }: ModuleContext): Promise<string> {
  const program = findProgram(name, env);
  const answer = program === undefined ? undefined : await runProcess(program, args, { env, signal });
  return answer?.code === 0 ? answer.stdout : '';
}

async function mimeOf(path: string, context: ModuleContext): Promise<object> {
  const answer = await ask('file', ['--brief', '--mime-type', '--mime-encoding', path], context);
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(.+); charset=(\S+)/.exec(answer) ?? [];
  return { mimetype, charset };
}

async function flagsOf(path: string, context: ModuleContext): Promise<object> {
  const [, version = null, listed = ''] = /^\s*(\d+)\s+(\S+)/.exec(await ask('lsattr', ['-vd', path], context)) ?? [];
  const flags = listed.replaceAll('-', '');
  return { version, attributes: flags.split('').flatMap((flag) => flagNames[flag] ?? []), attr_flags: flags };
}

export default defineModule({
  name: 'stat',
  spec: {
    path: { type: 'path', required: true, aliases: ['dest', 'name'] },
    follow: { type: 'bool', default: false },
    get_checksum: { type: 'bool', default: true },
    checksum_algorithm: checksumAlgorithmOption,
    get_mime: { type: 'bool', default: true, aliases: ['mime', 'mime_type', 'mime-type'] },
    get_attributes: { type: 'bool', default: true, aliases: ['attr', 'attributes'] },
    get_selinux_context: { type: 'bool', default: false },
  },
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    refuseOptions(params, ['get_selinux_context'], 'Run ls -Z with the command module.');
    const path = resolve(context.cwd, params.path);
    const stats = params.path === '' ? undefined : statsOf(path, params.follow || params.path.endsWith('/'));
    if (!stats) return { stat: { exists: false } };
    const readable = allows(path, constants.R_OK);
    const [mime, flags] = await Promise.all([
      params.get_mime && mimeOf(path, context),
      params.get_attributes && flagsOf(path, context),
    ]);
    const stat = {
      exists: true,
      ...describeStats(params.path, stats),
      blocks: stats.blocks,
      block_size: stats.blksize,
      device_type: stats.rdev,
      readable,
      writeable: allows(path, constants.W_OK),
      executable: allows(path, constants.X_OK),
      ...(stats.isSymbolicLink() && { lnk_source: followLink(path), lnk_target: readlinkSync(path) }),
      ...(params.get_checksum &&
        stats.isFile() &&
        readable && { checksum: checksumOf({ file: path }, params.checksum_algorithm) }),
      ...mime,
      ...flags,
    };
    return { stat };
  }),
});
