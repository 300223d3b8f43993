/** Digests of what a task read. Each is keyed by the state's lineage, and none is made from a secret. */
import { createHmac } from 'node:crypto';
import { isCredentialName } from '../module_utils/credentials.ts';
import { compactJson } from '../module_utils/json.ts';
import { isDict, type Value } from '../module_utils/values.ts';

const MAY_NAME_SECRET = /pass|secret|token|cred|pw/i;
/** No secret, even under a name such as `use_token`, and often what decides whether an object is wanted. */
const SWITCH = /^(?:true|false|yes|no|on|off|null|0|1|)$/i;
/** Starts the digest of a value whose secret parts are not in it, so that a change to those cannot be seen. */
const PARTIAL = '~';

export function isPartial(digest: string): boolean {
  return digest.startsWith(PARTIAL);
}

/** A copy in which `keep` chooses the single values that stay. It is given the name nearest to each. */
function filtered(value: Value, name: string, keep: (text: string, name: string) => boolean): Value {
  if (Array.isArray(value)) return value.map((item) => filtered(item, name, keep));
  if (!isDict(value)) return keep(typeof value === 'string' ? value : compactJson(value), name) ? value : null;
  // Under `passwords`, the keys are users.
  const nameOf = (key: string): string => (isCredentialName(name) ? name : key);
  return Object.keys(value)
    .sort()
    .map((key) => [key, filtered(value[key] ?? null, nameOf(key), keep)]);
}

export class Digests {
  readonly #key: string;
  readonly #root: string;
  readonly #isSecret: (text: string) => boolean;
  /** By name, the digests of the values that hold no secret, which are the same for every object. */
  readonly #withoutSecrets = new Map<string, string>();
  readonly #known = new Map<string, string>();

  constructor(lineage: string, root: string, isSecret: (text: string) => boolean) {
    this.#key = lineage;
    this.#root = root;
    this.#isSecret = isSecret;
  }

  /**
   * Of a selection value. What is part of the object's `address` is stored there anyway, so it is no secret.
   * With `like`, it is made in the same way as that one, to be compared with it.
   */
  ofSelection(name: string, value: Value | undefined, address: string, like?: string): string {
    if (value === undefined) return '';
    const known = like === undefined || !isPartial(like) ? this.#withoutSecrets.get(name) : undefined;
    if (known !== undefined) return known;
    const variable = name.slice(name.lastIndexOf(':') + 1);
    const isPublic = (text: string): boolean => SWITCH.test(text) || (text.length > 2 && address.includes(text));
    const found = { credential: false, secret: false, inAddress: false };
    const whole = filtered(value, variable, (text, field) => {
      const isCredential = isCredentialName(field);
      if (!isCredential && text !== '!vault' && !MAY_NAME_SECRET.test(field) && !this.#isSecret(text)) return true;
      found[isPublic(text) ? 'inAddress' : isCredential ? 'credential' : 'secret'] = true;
      return isPublic(text) || !isCredential;
    });
    if (like === undefined ? !found.secret : !isPartial(like)) {
      const digest = this.#digest(compactJson(whole));
      if (!Object.values(found).includes(true)) this.#withoutSecrets.set(name, digest);
      return digest;
    }
    return PARTIAL + this.#digest(compactJson(filtered(value, variable, isPublic)));
  }

  /** Of the name of a loop item. It is short, since two items that share one are only taken for the same. */
  ofItem(name: string): string {
    return this.#digest(name.replaceAll(`${this.#root}/`, '')).slice(0, 8);
  }

  #digest(text: string): string {
    const digest = this.#known.get(text) ?? createHmac('sha256', this.#key).update(text).digest('hex').slice(0, 12);
    this.#known.set(text, digest);
    return digest;
  }
}
