import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { Environment } from '../../module_utils/files.ts';
import { findProgram, runProcess } from '../../module_utils/process.ts';
import { withLock } from '../lock.ts';
import { type Setup, toolsFolder } from '../setup.ts';
import { type Platform, sourcesOf, thisPlatform, type Tool } from './catalog.ts';
import { downloadTool } from './download.ts';

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];
/** A conda prefix cannot be moved into place, so a last file tells a whole one from an interrupted one. */
const MARKER = '.installed';

async function installFromConda(client: string, tool: Tool, folder: string, { env, signal }: Setup): Promise<void> {
  const packages = [`${tool.name}=${tool.version}`, ...(tool.companions ?? [])];
  const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
  const { code, stdout, stderr } = await runProcess(client, [...args, ...packages], { env, signal });
  if (code !== 0) throw new Error(`${client} exited with ${code}: ${(stderr || stdout).trim()}`);
}

function platformName({ os, arch }: Platform): string {
  const system = { linux: 'Linux', darwin: 'macOS', win32: 'Windows' }[os] ?? os;
  return `${system} on ${arch}`;
}

function findConda(env: Environment): string | undefined {
  return CONDA_CLIENTS.map((name) => findProgram(name, env)).find(Boolean);
}

function cannotInstall(tool: Tool, why: string, condaWouldHelp: boolean): RunbookError {
  const ways = `${condaWouldHelp ? 'Install micromamba, or put' : 'Put'} ${tool.programs.join(', ')} on PATH, and run again.`;
  return new RunbookError(`Cannot install ${tool.name} ${tool.version}: ${why}`, {
    hint: tool.instead ? `${ways} If you cannot: ${tool.instead}` : ways,
  });
}

/** Tries each source that has the tool for this platform, until one gives all of its programs. */
async function fetchTool(tool: Tool, folder: string, setup: Setup): Promise<void> {
  const { platform = thisPlatform } = setup;
  const sources = sourcesOf(tool, platform);
  if (sources.length === 0) {
    throw new RunbookError(`Cannot install ${tool.name}: nobody publishes it for ${platformName(platform)}`, {
      hint: tool.instead,
    });
  }
  const client = findConda(setup.env);
  const lacksConda = !client && sources.includes('conda-forge');
  const failures: string[] = [];
  for (const source of sources) {
    if (source === 'conda-forge' && !client) continue;
    const from = source === 'makers' ? 'its makers' : source;
    setup.progress?.(`Installing ${tool.name} ${tool.version} from ${from} into ${folder}`);
    try {
      if (client && source === 'conda-forge') await installFromConda(client, tool, folder, setup);
      else await downloadTool(tool, platform, folder, setup);
      const missing = tool.programs.find((program) => !existsSync(join(folder, 'bin', program)));
      if (!missing) return;
      throw new Error(`what came from ${from} holds no ${missing}`);
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      setup.signal?.throwIfAborted();
      failures.push(errorMessage(error));
    }
  }
  const onlyConda = `for ${platformName(platform)} it comes only from conda-forge, and no conda client is on PATH`;
  throw cannotInstall(tool, failures.join('\nThen: ') || onlyConda, lacksConda);
}

function folderOf(tool: Tool, env: Environment): string {
  return join(toolsFolder(env), `${tool.name}-${tool.version}`);
}

export function isInstalled(tool: Tool, env: Environment): boolean {
  return existsSync(join(folderOf(tool, env), MARKER));
}

/** Installs the pinned version into the user's cache unless it is there, and gives the folder of its programs. */
export async function installTool(tool: Tool, setup: Setup): Promise<string> {
  const folder = folderOf(tool, setup.env);
  if (!isInstalled(tool, setup.env)) {
    await withLock(join(toolsFolder(setup.env), 'install.lock'), setup, async () => {
      if (isInstalled(tool, setup.env)) return;
      await rm(folder, { recursive: true, force: true });
      await fetchTool(tool, folder, setup);
      await writeFile(join(folder, MARKER), '');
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
