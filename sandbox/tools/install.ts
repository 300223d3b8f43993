import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import { findProgram, runProcess } from '../../module_utils/process.ts';
import { withLock } from '../lock.ts';
import { type Setup, toolsFolder } from '../setup.ts';
import type { Tool } from './catalog.ts';
import { downloadTool } from './download.ts';

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

async function installFromConda(client: string, tool: Tool, folder: string, { env, signal }: Setup): Promise<void> {
  const packages = [`${tool.name}=${tool.version}`, ...(tool.companions ?? [])];
  const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
  const { code, stdout, stderr } = await runProcess(client, [...args, ...packages], { env, signal });
  if (code !== 0) throw new Error(`${client} exited with ${code}: ${(stderr || stdout).trim()}`);
}

async function fetchTool(tool: Tool, folder: string, setup: Setup): Promise<void> {
  const client = CONDA_CLIENTS.map((name) => findProgram(name, setup.env)).find(Boolean);
  setup.progress?.(`Installing ${tool.name} ${tool.version}${client ? ' from conda-forge' : ''} into ${folder}`);
  try {
    await (client ? installFromConda(client, tool, folder, setup) : downloadTool(tool, folder, setup));
    const missing = tool.programs.find((program) => !existsSync(join(folder, 'bin', program)));
    if (missing) throw new Error(`it holds no ${missing}`);
  } catch (cause) {
    await rm(folder, { recursive: true, force: true });
    setup.signal?.throwIfAborted();
    throw new RunbookError(`Cannot install ${tool.name} ${tool.version}: ${errorMessage(cause)}`, {
      cause,
      hint: `Put ${tool.programs.join(', ')} on PATH${client ? '' : ', or install micromamba'}, and run again.`,
    });
  }
}

/** Installs the pinned version into the user's cache unless it is there, and gives the folder of its programs. */
export async function installTool(tool: Tool, setup: Setup): Promise<string> {
  const folder = join(toolsFolder(setup.env), `${tool.name}-${tool.version}`);
  // A conda prefix cannot be moved into place, so a last file tells a whole one from an interrupted one.
  const marker = join(folder, '.installed');
  if (!existsSync(marker)) {
    await withLock(join(toolsFolder(setup.env), 'install.lock'), setup, async () => {
      if (existsSync(marker)) return;
      await rm(folder, { recursive: true, force: true });
      await fetchTool(tool, folder, setup);
      await writeFile(marker, '');
    });
  }
  return join(folder, 'bin');
}

/** The path of each of the tool's programs: from PATH when all are there, so that their versions agree. */
export async function providePrograms(tool: Tool, setup: Setup): Promise<Record<string, string>> {
  const found = tool.programs.map((name) => [name, findProgram(name, setup.env)] as const);
  if (found.every((entry): entry is readonly [string, string] => entry[1] !== undefined)) {
    return Object.fromEntries(found);
  }
  const bin = await installTool(tool, setup);
  return Object.fromEntries(tool.programs.map((name) => [name, join(bin, name)]));
}
