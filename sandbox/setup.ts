import { join } from 'node:path';
import { type Environment, homeFolder } from '../module_utils/files.ts';
import type { Platform } from './tools/catalog.ts';

/** What installing programs and starting a sandbox need from their caller. */
export interface Setup {
  readonly env: Environment;
  /** This machine's, when absent. */
  readonly platform?: Platform | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Receives one line for each step that takes a while. */
  readonly progress?: ((message: string) => void) | undefined;
}

function userFolder(env: Environment, variable: string, fallback: string): string {
  return join(env[variable] || join(homeFolder(env), fallback), 'runbook');
}

export function toolsFolder(env: Environment): string {
  return join(userFolder(env, 'XDG_CACHE_HOME', '.cache'), 'tools');
}

export function sandboxesFolder(env: Environment): string {
  return join(userFolder(env, 'XDG_STATE_HOME', '.local/state'), 'sandboxes');
}
