import { credentialsIn, isDistinctive, isHostSetting } from './credentials.ts';
import { type Dict, dictEntries, dictFrom, dictGet, isDict, type Value } from './values.ts';

export const MASK = '********';
const MASK_BEFORE = `${MASK} (before)`;
const MASK_AFTER = `${MASK} (after)`;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const VALUE_FIELDS = ['data', 'stringData'] as const;
const SECRET_KIND = /\bkind\\?["']?: *\\?["']?Secret(?:List)?\b/;
const MAY_OPEN_SECRET = /^[ -]*"?(?:(?:data|stringData)"?: *\{?|kind"?: *["']?Secret["']?,?)\s*$/;
const MAY_HOLD_CREDENTIAL = /pass|pw|pin|auth|secret|token|cred|key|@/i;
const CREDENTIAL_FLAG = /(--(?:[a-z]+-)?(?:password|token|secret)) +\S+/g;

/** `declared`: vault, no_log or a credential. `written` and `read`: a value of a Secret object. */
export type SecretOrigin = 'declared' | 'written' | 'read';

export interface SecretSink {
  secret(text: string, origin?: SecretOrigin): void;
}

function isSecret(value: unknown): value is Dict & { kind: 'Secret' } {
  return isDict(value) && value.kind === 'Secret';
}

/** Makes the values of a Secret known, so that they are masked in any later text. Other objects are ignored. */
export function learnSecret(object: unknown, sink: SecretSink, origin: SecretOrigin = 'written'): void {
  if (!isSecret(object)) return;
  for (const field of VALUE_FIELDS) {
    for (const [key, value] of Object.entries(dictOrEmpty(object[field]))) {
      if (typeof value === 'object' || typeof value === 'boolean') continue;
      const text = String(value);
      const clear = field === 'data' ? Buffer.from(text, 'base64').toString() : text;
      if (isHostSetting(key, clear)) continue;
      // A `data` value is learnt as given too: it may be binary, or clear text that the server will quote in refusing it.
      for (const form of new Set([clear, text])) {
        if (isDistinctive(form) || /pass|secret|token|key|pin|auth|cred|pw/i.test(key)) sink.secret(form, origin);
      }
    }
  }
}

/**
 * Masks both sides of a change to a Secret. A key whose value changed gets a different mask on each side, so that a
 * diff still names it. Give whole objects, and diff afterwards. Other kinds come back as they are.
 */
export function maskSecretDiff<B extends Value | undefined, A extends Value | undefined>(
  before: B,
  after: A,
): { readonly before: B; readonly after: A } {
  const changed = (key: string): boolean => {
    const [old, current] = [encodedValue(before, key), encodedValue(after, key)];
    return old !== undefined && current !== undefined && old !== current;
  };
  const maskSide = <T extends Value | undefined>(side: T, mark: string): T =>
    isSecret(side) ? (maskSecret(side, (key) => (changed(key) ? mark : MASK)) as T) : side;
  return { before: maskSide(before, MASK_BEFORE), after: maskSide(after, MASK_AFTER) };
}

/** A copy with the values of every Secret masked, at any depth and in manifest text. `maskText` sees all other text. */
export function maskSecrets(value: Value, maskText: (text: string, isKey: boolean) => string = (text) => text): Value {
  const visit = (node: Value): Value => {
    if (typeof node === 'string') return maskText(maskManifestText(node), false);
    if (typeof node === 'number' || typeof node === 'bigint') {
      const digits = String(node);
      return maskText(digits, false) === digits ? node : MASK;
    }
    if (Array.isArray(node)) return maskManifestLines(node).map(visit);
    if (!isDict(node)) return node;
    const masked: Dict = dictFrom(
      dictEntries(maskObject(node)).map(([key, child]) => [
        typeof key === 'string' ? maskText(key, true) : key,
        visit(child),
      ]),
    );
    if (node.kind && isDict(masked.metadata)) Object.assign(masked.metadata, addressIn(dictOrEmpty(node.metadata)));
    return masked;
  };
  return visit(value);
}

/** Masks the values of the Secrets in YAML or JSON text, keeping the layout. It need not parse: errors quote fragments. */
export function maskManifestText(text: string): string {
  if (!SECRET_KIND.test(text)) return text;
  return text
    .split(/^(?=---)/m)
    .map((document) => (SECRET_KIND.test(document) ? maskBlockValues(maskFlowValues(document)) : document))
    .join('');
}

/** Text from which a digest may be stored: without the values of its Secrets, or anything named as a credential. */
export function withoutCredentials(text: string): string {
  const masked = maskManifestText(text).replace(CREDENTIAL_FLAG, '$1');
  if (!MAY_HOLD_CREDENTIAL.test(masked)) return masked;
  const blank = (line: string): string => credentialsIn(line).reduce((rest, found) => rest.replace(found, ''), line);
  return masked
    .split('\n')
    .map((line) => (MAY_HOLD_CREDENTIAL.test(line) ? blank(line) : line))
    .join('\n');
}

/**
 * `maskManifestText` for output that comes a line at a time. kubectl prints `data` before `kind`, so from a line that
 * may belong to a Secret, lines are held back until the document ends.
 */
export function manifestLineMasker(pass: (line: string) => void): { add: (line: string) => void; flush: () => void } {
  let held: string[] = [];
  const flush = (): void => {
    if (held.length > 0) for (const line of maskManifestText(held.join('\n')).split('\n')) pass(line);
    held = [];
  };
  const add = (line: string): void => {
    if (line.startsWith('---')) flush();
    if (held.length > 0 || MAY_OPEN_SECRET.test(line)) held.push(line);
    else pass(line);
  };
  return { add, flush };
}

/** Whoever may list a kind sees these, so they are no secret. */
function addressIn({ name, namespace }: Dict): Dict {
  return { ...(typeof name === 'string' && { name }), ...(typeof namespace === 'string' && { namespace }) };
}

function maskObject(object: Dict): Dict {
  if (isSecret(object)) return maskSecret(object, keepMark);
  // The items of a list from the API server have no kind of their own.
  if (object.kind !== 'SecretList' || !Array.isArray(object.items)) return object;
  return { ...object, items: object.items.map((item) => (isDict(item) ? maskSecret(item, keepMark) : item)) };
}

function maskSecret(secret: Dict, maskOf: (key: string, value: Value) => string): Dict {
  const masked = { ...secret };
  for (const field of VALUE_FIELDS) {
    const values = secret[field];
    if (isDict(values)) {
      masked[field] = dictFrom(dictEntries(values).map(([key, value]) => [key, maskOf(String(key), value)]));
    } else if (values !== undefined && values !== null) {
      masked[field] = MASK;
    }
  }
  const metadata = dictOrEmpty(secret.metadata);
  const annotations = dictOrEmpty(metadata.annotations);
  if (LAST_APPLIED in annotations) {
    masked.metadata = { ...metadata, annotations: { ...annotations, [LAST_APPLIED]: MASK } };
  }
  return masked;
}

/** Masking twice must not lose which key changed. */
function keepMark(_key: string, value: Value): string {
  return value === MASK_BEFORE || value === MASK_AFTER ? value : MASK;
}

function encodedValue(secret: Value | undefined, key: string): Value | undefined {
  const clear = dictGet(dictOrEmpty(dictOrEmpty(secret).stringData), key);
  if (typeof clear === 'string') return Buffer.from(clear).toString('base64');
  return clear ?? dictGet(dictOrEmpty(dictOrEmpty(secret).data), key);
}

function dictOrEmpty(value: Value | undefined): Dict {
  return isDict(value) ? value : {};
}

/** `stdout_lines` holds a manifest a line at a time. */
function maskManifestLines(list: Value[]): Value[] {
  const isLine = (item: Value): item is string => typeof item === 'string' && !item.includes('\n');
  if (!list.every(isLine) || !list.some((line) => SECRET_KIND.test(line))) return list;
  return maskManifestText(list.join('\n')).split('\n');
}

// Each pattern matches whatever it starts on, even unclosed, so that no text makes it backtrack.
const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^']*'?`;
const FLOW_MAP = new RegExp(String.raw`(\b(?:data|stringData)["']?: *\{)((?:${QUOTED}|[^"'}]+)*)`, 'g');
const FLOW_PAIR = new RegExp(String.raw`(${QUOTED}|[\w.-]+)(?:( *: *)(${QUOTED}|[^,\n]+))?`, 'g');
const ESCAPED_FLOW_MAP = /(\\"(?:data|stringData)\\": *\{)[^}]*/g;

function maskFlowValues(document: string): string {
  return document
    .replace(ESCAPED_FLOW_MAP, `$1${MASK}`)
    .replace(FLOW_MAP, (_all, opening: string, pairs: string) => opening + pairs.replace(FLOW_PAIR, maskPair));
}

function maskPair(whole: string, key: string, colon?: string, value?: string): string {
  return value === undefined ? whole : `${key}${colon}"${maskScalar(value)}"`;
}

function maskBlockValues(document: string): string {
  const lines: string[] = [];
  let fieldIndent: number | undefined;
  let keyIndent: number | undefined;
  for (const line of document.split('\n')) {
    const indent = line.search(/[^\s]/);
    if (fieldIndent !== undefined && (indent > fieldIndent || indent < 0 || line[indent] === '#')) {
      if (indent < 0 && keyIndent === undefined) lines.push(line);
      if (indent < 0 || line[indent] === '#') continue;
      keyIndent ??= indent;
      // Deeper lines continue a value, and are dropped with it.
      const pair = indent <= keyIndent ? /^([^:]*:)(.*)/.exec(line) : null;
      if (pair) lines.push(`${pair[1]} '${maskScalar(pair[2] ?? '')}'`);
      continue;
    }
    fieldIndent = /^([ -]*)["']?(?:data|stringData)["']?:\s*(?:&\S+\s*)?(?:#.*)?$/.exec(line)?.[1]?.length;
    keyIndent = undefined;
    lines.push(line);
  }
  const masked = lines.join('\n');
  return document.endsWith('\n') && !masked.endsWith('\n') ? `${masked}\n` : masked;
}

function maskScalar(source: string): string {
  return keepMark('', source.trim().replace(/^["']|["']$/g, ''));
}
