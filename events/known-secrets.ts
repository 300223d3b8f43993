import { credentialsIn, isDistinctive, isHostSetting, settingsIn } from '../module_utils/credentials.ts';
import { pythonRepr } from '../module_utils/python/repr.ts';
import { MASK, type SecretOrigin } from '../module_utils/redaction.ts';

/**
 * Where a text is shown, from the most to the least guarded: results, diffs and errors; what `debug` was asked to
 * print; the names of plays and tasks, dict keys, and runbook's own messages.
 */
export type Place = 'data' | 'debug' | 'name';

const PLACE_BITS: Readonly<Record<Place, number>> = { data: 1, debug: 2, name: 4 };
const WHOLE_WORD_ONLY = 8;

/** A playbook that reads a generated password and prints it with `debug` means to show it. */
const PLACES_BY_ORIGIN: Readonly<Record<SecretOrigin, number>> = {
  declared: PLACE_BITS.data | PLACE_BITS.debug | PLACE_BITS.name,
  written: PLACE_BITS.data | PLACE_BITS.debug | PLACE_BITS.name,
  read: PLACE_BITS.data | PLACE_BITS.name,
};

/** Masking these would hide nothing: the gaps would spell them out. */
const COMMON = /^(?:true|false|yes|no|on|off|null|none|default|\d{0,3})$/i;
const PREFIX_LENGTH = 4;
const PREFIX_SLOTS = 2 ** 18;
const SHORTEST_LINE = 12;
/** A longer text is data, such as a dump, and no file of settings. */
const LONGEST_WITH_PARTS = 256 * 1024;

/** The secret texts of a run. Masking takes one pass over the text, however many are known. */
export class KnownSecrets {
  readonly #seen = new Map<string, number>();
  readonly #forms = new Map<string, number>();
  readonly #lengthsByPrefix = new Map<number, number[]>();
  /** Rules out most positions of a text faster than the map can. */
  readonly #usedPrefixes = new Uint8Array(PREFIX_SLOTS);

  add(text: string, origin: SecretOrigin = 'declared'): void {
    if (!this.#addWhole(text, origin) || text.length > LONGEST_WITH_PARTS) return;
    for (const part of credentialsIn(text)) this.#addWhole(part, origin);
    // As in a vaulted YAML file, any value in a vaulted env file may be a secret.
    for (const { name, value } of origin === 'declared' ? settingsIn(text) : []) {
      if (looksGenerated(value) && !isHostSetting(name, value)) this.#addWhole(value, origin);
    }
  }

  /** Tells whether anything was learned. */
  #addWhole(text: string, origin: SecretOrigin): boolean {
    const secret = text.trim();
    const known = this.#seen.get(text) ?? 0;
    const places = known | PLACES_BY_ORIGIN[origin];
    if (places === known || COMMON.test(secret) || namesHost(secret)) return false;
    this.#seen.set(text, places);
    const weak = (places & (PLACE_BITS.data | PLACE_BITS.debug)) | WHOLE_WORD_ONLY;
    for (const form of formsOf(text)) this.#index(form, isDistinctive(secret) ? places : weak);
    return true;
  }

  mask(text: string, place: Place = 'data'): string {
    if (this.#forms.size === 0) return text;
    const bit = PLACE_BITS[place];
    if (text.length < PREFIX_LENGTH) return (this.#forms.get(text) ?? 0) & bit ? MASK : text;
    let masked = '';
    let copied = 0;
    for (let start = 0; start + PREFIX_LENGTH <= text.length; start++) {
      const hash = prefixHash(text, start);
      const end = this.#usedPrefixes[hash] ? this.#matchEnd(text, start, hash, bit) : 0;
      if (end <= copied) continue;
      // A match that starts inside the last one only lengthens it.
      if (start >= copied) masked += text.slice(copied, start) + MASK;
      copied = end;
    }
    return masked + text.slice(copied);
  }

  #matchEnd(text: string, start: number, hash: number, bit: number): number {
    for (const length of this.#lengthsByPrefix.get(hash) ?? []) {
      const end = start + length;
      const flags = end <= text.length ? (this.#forms.get(text.slice(start, end)) ?? 0) : 0;
      if (!(flags & bit)) continue;
      if (!(flags & WHOLE_WORD_ONLY) || !/[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end))) return end;
    }
    return 0;
  }

  #index(form: string, flags: number): void {
    const known = this.#forms.get(form) ?? WHOLE_WORD_ONLY;
    this.#forms.set(form, ((known | flags) & ~WHOLE_WORD_ONLY) | (known & flags & WHOLE_WORD_ONLY));
    if (form.length < PREFIX_LENGTH) return;
    const hash = prefixHash(form, 0);
    const lengths = this.#lengthsByPrefix.get(hash) ?? [];
    this.#usedPrefixes[hash] = 1;
    if (lengths.includes(form.length)) return;
    this.#lengthsByPrefix.set(
      hash,
      [...lengths, form.length].sort((a, b) => b - a),
    );
  }
}

function looksGenerated(text: string): boolean {
  return text.length >= SHORTEST_LINE && /\d/.test(text) && /[a-z]/i.test(text) && !text.includes('://');
}

/** Such as `host: shop.example.com`, which a manifest may well repeat. */
function namesHost(line: string): boolean {
  const [, name = '', value = ''] = /^([\w.-]+) ?[:=] ?["']?([^\s"']+)["']?$/.exec(line) ?? [];
  return isHostSetting(name, value);
}

function prefixHash(text: string, start: number): number {
  let hash = 0;
  for (let offset = 0; offset < PREFIX_LENGTH; offset++) hash = hash * 61 + text.charCodeAt(start + offset);
  return hash & (PREFIX_SLOTS - 1);
}

function formsOf(text: string): Set<string> {
  const secret = text.trim();
  const bytes = Buffer.from(secret);
  const json = JSON.stringify(secret).slice(1, -1);
  const escapeAll = (pattern: RegExp): string =>
    json.replace(pattern, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const forms = new Set([
    secret,
    json,
    JSON.stringify(json).slice(1, -1),
    escapeAll(/[\u0080-\uffff]/g),
    escapeAll(/[<>&]/g),
    pythonRepr(secret).slice(1, -1),
    secret.replaceAll("'", "''"),
    secret.replaceAll("'", `'"'"'`),
    encodeURIComponent(bytes.toString()),
    bytes.toString('base64'),
    Buffer.from(text).toString('base64'),
  ]);
  if (isDistinctive(secret)) for (const shift of [0, 1, 2]) forms.add(embeddedBase64(bytes, shift));
  // A key or a file is also shown indented, or a line at a time.
  for (const line of secret.split('\n').map((part) => part.trim())) {
    if (line.length >= SHORTEST_LINE && !line.startsWith('-----') && !namesHost(line)) forms.add(line);
  }
  return forms;
}

/** The characters that `bytes` alone decide when they sit `shift` bytes into a longer encoded text, as in `user:password`. */
function embeddedBase64(bytes: Buffer, shift: number): string {
  const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
  return encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
}
