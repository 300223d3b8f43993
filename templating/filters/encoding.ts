/** Base64, digests and encryption. */
import { bytesToText, textToBytes } from '../../module_utils/python/bytes.ts';
import { decodeText, encodeText, isUtf8Name } from '../../module_utils/python/encodings.ts';
import { fail } from '../errors.ts';
import { decrypt } from '../lookups/search.ts';
import { checkTextLength } from '../python/bounds.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import { asText, toText, truthy } from '../python/protocols.ts';
import { hashPassword } from './password-hash.ts';

const ANSIBLE_UUID_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E';
const DIGEST_NAMES = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

function digest(algorithm: string, data: string | Buffer): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  try {
    return createHash(DIGEST_NAMES.get(algorithm) ?? algorithm.replace('_', '-'))
      .update(typeof data === 'string' ? textToBytes(data) : data)
      .digest('hex');
  } catch {
    return fail(`unsupported hash type ${algorithm}`);
  }
}

function toUuid(name: string, namespace: string): string {
  const digits = namespace.replace(/^urn:uuid:|[-{}]/g, '');
  if (!/^[\da-f]{32}$/i.test(digits)) fail(`Invalid value '${namespace}' for 'namespace'`);
  const hex = digest('sha1', Buffer.concat([Buffer.from(digits, 'hex'), Buffer.from(name)]));
  const variant = '89ab'.charAt(Number.parseInt(hex.charAt(16), 16) & 3);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** Ansible Vault's AES256 format. */
function encryptVault(text: string, password: string, salt: Buffer, id: string): string {
  const { createCipheriv, createHmac, pbkdf2Sync } = process.getBuiltinModule('node:crypto');
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256');
  const padding = 16 - (Buffer.byteLength(text) % 16);
  const cipher = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64));
  const sealed = cipher.update(Buffer.concat([Buffer.from(text), Buffer.alloc(padding, padding)]));
  const signature = createHmac('sha256', keys.subarray(32, 64)).update(sealed).digest();
  const body = Buffer.from([salt, signature, sealed].map((part) => part.toString('hex')).join('\n')).toString('hex');
  const header = id === '' || id === 'default' ? '$ANSIBLE_VAULT;1.1;AES256' : `$ANSIBLE_VAULT;1.2;AES256;${id}`;
  return `${header}\n${body.replace(/.{1,80}/g, '$&\n')}`;
}

export const encodingFilters: Table = {
  'b64encode(string, encoding?, urlsafe?)'(value, encoding = 'utf-8', urlSafe = false) {
    checkTextLength(toText(value).length);
    const text = encodeText(toText(value), asText(encoding)).toString('base64');
    return truthy(urlSafe) ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
  },
  'b64decode(string, encoding?, urlsafe?)'(value, encoding = 'utf-8', urlSafe = false) {
    const text = toText(value).replace(truthy(urlSafe) ? /[^\w+/=-]/g : /[^A-Za-z\d+/=]/g, '');
    const digits = text.replaceAll('=', '');
    if (digits.length % 4 === 1 || text.length < Math.ceil(digits.length / 4) * 4)
      fail('Incorrect padding: the text is not base64');
    const bytes = Buffer.from(digits, 'base64');
    if (isUtf8Name(asText(encoding))) return bytesToText(bytes);
    return decodeText(bytes, asText(encoding)) ?? fail(`the data is not ${asText(encoding)} text`);
  },
  'hash(data, hashtype?)': (value, algorithm = 'sha1') => digest(asText(algorithm), toText(value)),
  'sha1|checksum(data)': (value) => digest('sha1', toText(value)),
  'md5(data)': (value) => digest('md5', toText(value)),
  'to_uuid(string, namespace?)': (value, namespace = ANSIBLE_UUID_NAMESPACE) =>
    toUuid(toText(value), asText(namespace)),
  'password_hash(password, hashtype?, salt?, salt_size?, rounds?, ident?)'(
    password,
    scheme = 'sha512',
    salt = null,
    size = null,
    rounds = null,
    ident = null,
  ) {
    const options = {
      salt: salt === null ? undefined : toText(salt),
      saltSize: size === null ? undefined : asInteger(size),
      rounds: rounds === null ? undefined : asInteger(rounds),
      ident: ident === null ? undefined : toText(ident),
    };
    return hashPassword(asText(password), asText(scheme), options);
  },
  'vault(data, secret, salt?, vault_id?, wrap_object?)'(
    value,
    secret,
    salt = null,
    id = 'filter_default',
    wrap = false,
  ) {
    if (salt === '') fail('the salt must not be empty');
    const saltBytes =
      salt === null ? process.getBuiltinModule('node:crypto').randomBytes(32) : Buffer.from(toText(salt));
    const sealed = encryptVault(asText(value), asText(secret), saltBytes, toText(id ?? ''));
    return truthy(wrap) ? fail('wrap_object is not supported', 'Leave it out to get the encrypted text.') : sealed;
  },
  'unvault(vault, secret, vault_id?)'(value, secret) {
    return decrypt(asText(value), this.evaluation.environment, asText(secret));
  },
};
