/** Renders the value of a keyword as the type that the keyword takes. */
import { asWritten } from '../../loader/data.ts';
import type { Field } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import type { OptionTypes, TypeName } from '../../module_utils/spec/types.ts';
import type { Value } from '../../module_utils/values.ts';
import { isTrue, needsRendering, render } from '../../templating/index.ts';
import type { Scope } from '../vars/scope.ts';

/** Gives `undefined` when the keyword is absent, null or omitted. */
export async function keywordValue<Name extends TypeName>(
  type: Name,
  field: Field | undefined,
  scope: Scope,
): Promise<OptionTypes[Name] | undefined> {
  if (!field) return undefined;
  const value = needsRendering(field.value) ? await render(field.value, scope.environment()) : (field.value as Value);
  if (value === undefined || value === null) return undefined;
  try {
    return convert(type, value);
  } catch (cause) {
    throw cause instanceof RunbookError ? new RunbookError(cause.message, { cause, position: field.position }) : cause;
  }
}

/** The first condition that does not hold, as it is written. */
export async function firstFalse(conditions: readonly Field[], scope: Scope): Promise<{ written: Value } | undefined> {
  for (const { value, position } of conditions) {
    if (!(await isTrue(value, scope.environment(), position))) return { written: asWritten(value) };
  }
  return undefined;
}

export async function allHold(conditions: readonly Field[], scope: Scope): Promise<boolean> {
  return (await firstFalse(conditions, scope)) === undefined;
}
