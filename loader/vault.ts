import { readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { errorMessage, type Position, RunbookError } from '../module_utils/errors.ts';
import { type Environment, readText } from '../module_utils/files.ts';
import { runProcess } from '../module_utils/process.ts';
import { bytesToText } from '../module_utils/python/bytes.ts';

export interface VaultPassword {
  /** The label of `--vault-id LABEL@SOURCE`. It only decides which password is tried first. */
  readonly id: string;
  readonly password: string;
}

const HEADER = '$ANSIBLE_VAULT;';

export function isVaultText(text: string): boolean {
  return text.startsWith(HEADER);
}

interface Envelope {
  readonly id: string | undefined;
  readonly salt: Buffer;
  readonly mac: Buffer;
  readonly ciphertext: Buffer;
}

function openEnvelope(text: string, position: Position | undefined): Envelope {
  const [header = '', ...lines] = text.trim().split(/\s+/);
  const [, version, cipher, id] = header.split(';');
  if (!isVaultText(header) || !['1.1', '1.2'].includes(version ?? '') || cipher !== 'AES256') {
    throw new RunbookError('This is not vault data of format 1.1 or 1.2 with AES256', { position });
  }
  const parts = Buffer.from(lines.join(''), 'hex').toString().split('\n');
  const [salt, mac, ciphertext] = parts.map((part) => Buffer.from(part, 'hex'));
  if (!salt || mac?.length !== 32 || !ciphertext?.length || ciphertext.length % 16 !== 0) {
    throw new RunbookError('The vault data is damaged', { position, hint: 'Check that it was copied whole.' });
  }
  return { id, salt, mac, ciphertext };
}

function tryPassword({ salt, mac, ciphertext }: Envelope, password: string): Buffer | undefined {
  const { createDecipheriv, createHmac, pbkdf2Sync, timingSafeEqual } = process.getBuiltinModule('node:crypto');
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256');
  if (!timingSafeEqual(createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest(), mac)) return undefined;
  const padded = createDecipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(ciphertext);
  return padded.subarray(0, padded.length - (padded.at(-1) ?? 0));
}

/** Opens what `ansible-vault` encrypted. */
export class Vault {
  readonly #passwords: readonly VaultPassword[];
  readonly #opened = new Map<string, Buffer>();
  /** Masks a text in all output. */
  readonly secret: (text: string) => void;

  constructor(passwords: readonly VaultPassword[] = [], secret: (text: string) => void = () => {}) {
    this.#passwords = passwords;
    this.secret = secret;
    for (const { password } of passwords) secret(password);
  }

  /** The plain text, now masked in output as a whole. Whoever parses it passes its values to `secret` too. */
  decrypt(text: string, position?: Position): string {
    const plain = bytesToText(this.decryptBytes(text, position));
    this.secret(plain);
    return plain;
  }

  decryptBytes(text: string, position?: Position): Buffer {
    const known = this.#opened.get(text);
    if (known) return known;
    const envelope = openEnvelope(text, position);
    if (this.#passwords.length === 0) {
      throw new RunbookError('Attempting to decrypt but no vault secrets found', {
        position,
        hint: 'Give the password with --vault-password-file, --vault-id or --ask-vault-pass.',
      });
    }
    const likelyFirst = this.#passwords.toSorted((a, b) => Number(b.id === envelope.id) - Number(a.id === envelope.id));
    for (const { password } of likelyFirst) {
      const plain = tryPassword(envelope, password);
      if (plain) {
        this.#opened.set(text, plain);
        return plain;
      }
    }
    throw new RunbookError('Decryption failed (no vault secrets were found that could decrypt)', {
      position,
      hint: 'Check the vault password.',
    });
  }

  /** A file's text, decrypted if it is a vault file. */
  readText(path: string): string {
    const text = readText(path);
    return isVaultText(text) ? this.decrypt(text, { file: path, line: 1, column: 1 }) : text;
  }
}

/** Splits the argument of `--vault-id`. The source is a path, or `prompt`. */
export function parseVaultId(text: string): { id: string; source: string } {
  const at = text.indexOf('@');
  return at === -1
    ? { id: 'default', source: text }
    : { id: text.slice(0, at) || 'default', source: text.slice(at + 1) };
}

function isScript(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || (stats.mode & 0o111) === 0) return false;
  // On a Windows or container mount every file is executable, so look at how it starts too.
  return /^(?:#!|.ELF|\xcf\xfa|\xca\xfe)/.test(readFileSync(path).toString('latin1', 0, 4));
}

async function runPasswordScript(path: string, id: string, env: Environment): Promise<string> {
  const args = basename(path, extname(path)).endsWith('-client') ? ['--vault-id', id] : [];
  const { code, stdout, stderr } = await runProcess(path, args, { env }).catch((cause: unknown) => {
    throw new RunbookError(`Could not run the vault password script ${path}: ${errorMessage(cause)}`, { cause });
  });
  if (code !== 0) throw new RunbookError(`The vault password script ${path} exited with ${code}: ${stderr.trim()}`);
  return stdout.replace(/^[\r\n]+|[\r\n]+$/g, '');
}

/** Reads a password file or, if it is a program, runs it. */
export async function readVaultPassword(path: string, id: string, env: Environment): Promise<VaultPassword> {
  const password = isScript(path) ? await runPasswordScript(path, id, env) : readText(path).trim();
  if (password === '') throw new RunbookError(`The vault password from ${path} is empty`);
  return { id, password };
}
