import { existsSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';

export type AccountKind = 'user' | 'group';

type Account = readonly [name: string, id: number];

/** On macOS and with a directory service, the current user is not in /etc/passwd. */
function currentUser(): Account | undefined {
  try {
    const { username, uid } = userInfo();
    return [username, uid];
  } catch {
    return undefined;
  }
}

/** Reads the file each time, since any task or other program may have changed the accounts. */
function findAccount(kind: AccountKind, wanted: string | number): Account | undefined {
  const file = kind === 'user' ? '/etc/passwd' : '/etc/group';
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  for (const [, name = '', id] of text.matchAll(/^([^#:\n]+):[^:\n]*:(\d+):/gm)) {
    if (name === wanted || Number(id) === wanted) return [name, Number(id)];
  }
  const user = kind === 'user' ? currentUser() : undefined;
  return user?.includes(wanted) ? user : undefined;
}

export function accountName(kind: AccountKind, id: number): string | undefined {
  return findAccount(kind, id)?.[0];
}

export function accountId(kind: AccountKind, name: string): number | undefined {
  return /^\d+$/.test(name) ? Number(name) : findAccount(kind, name)?.[1];
}

export function homeOf(user: string): string | undefined {
  const lines = existsSync('/etc/passwd') ? readFileSync('/etc/passwd', 'utf8').split('\n') : [];
  return lines.find((line) => line.startsWith(`${user}:`))?.split(':')[5];
}
