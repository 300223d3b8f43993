import { existsSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';

export type AccountKind = 'user' | 'group';

const tables = new Map<AccountKind, readonly (readonly [name: string, id: number])[]>();

function readTable(kind: AccountKind): (readonly [string, number])[] {
  const file = kind === 'user' ? '/etc/passwd' : '/etc/group';
  const lines = (existsSync(file) ? readFileSync(file, 'utf8') : '').matchAll(/^([^#:\n]+):[^:\n]*:(\d+):/gm);
  const rows = [...lines].map(([, name = '', id]) => [name, Number(id)] as const);
  if (kind === 'group') return rows;
  try {
    // On macOS and with a directory service, the current user is not in the file.
    const { username, uid } = userInfo();
    return [...rows, [username, uid]];
  } catch {
    return rows;
  }
}

function findAccount(kind: AccountKind, wanted: string | number): readonly [string, number] | undefined {
  const search = (): readonly [string, number] | undefined => tables.get(kind)?.find((row) => row.includes(wanted));
  // An earlier task may have added the account.
  if (!search()) tables.set(kind, readTable(kind));
  return search();
}

export function accountName(kind: AccountKind, id: number): string | undefined {
  return findAccount(kind, id)?.[0];
}

export function accountId(kind: AccountKind, name: string): number | undefined {
  return /^\d+$/.test(name) ? Number(name) : findAccount(kind, name)?.[1];
}
