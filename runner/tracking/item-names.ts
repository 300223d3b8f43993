import { isCredentialName } from '../../module_utils/credentials.ts';
import { compactJson } from '../../module_utils/json.ts';
import { isDict, type Value } from '../../module_utils/values.ts';

const NAMING_FIELD = /name$|namespace|^(?:key|id|user|app|kind|file|path|src|template|metadata)$/i;
const MAY_BE_SECRET = /pass|secret|token|key|cred|auth|pw|pin|^value$|data$/i;

function namingParts(item: Value): Value {
  // In a pair from `zip` or `subelements`, the second may be a password.
  if (Array.isArray(item)) return item.filter((part, index) => index === 0 || isDict(part)).map(namingParts);
  if (!isDict(item)) return item;
  const fields = Object.entries(item).filter(([field]) => !isCredentialName(field));
  const naming = fields.filter(([field]) => NAMING_FIELD.test(field));
  const plain = fields.filter(([field, value]) => !MAY_BE_SECRET.test(field) && typeof value === 'string');
  const chosen = naming.length > 0 ? naming.sort(([a], [b]) => (a < b ? -1 : 1)) : plain.slice(0, 1);
  return chosen.map(([, value]) => namingParts(value));
}

/** What tells a loop item from the others. It stays the same when the item's settings or password are edited. */
export function itemName(item: Value): string {
  const parts = namingParts(item);
  return typeof parts === 'string' ? parts : compactJson(parts);
}
