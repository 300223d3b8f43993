import { compileRegex } from '../../module_utils/python/regex.ts';
import { dictGet, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { missing, Undefined } from '../python/markers.ts';
import { asText } from '../python/protocols.ts';
import { after, mapInOrder } from '../waiting.ts';
import { type BuiltinLookup, readOptions } from './options.ts';

export const env: BuiltinLookup = (terms, given, context) => {
  const { default: fallback } = readOptions(given, { default: undefined }, context);
  return terms.map((term) => {
    const name = asText(term).trim().split(/\s/)[0] ?? '';
    context.scope.evaluation.beforeRead('env', name);
    return dictGet(context.env, name) ?? fallback ?? '';
  });
};

export const config: BuiltinLookup = (terms, given, context) => {
  const { on_missing: onMissing } = readOptions(given, { on_missing: 'error' });
  const settings = context.scope.evaluation.environment.settings?.() ?? {};
  return terms.map(asText).flatMap((name) => {
    const value = dictGet(settings, name);
    if (value !== undefined) return [value];
    const message = `runbook does not have the setting '${name}'`;
    if (onMissing === 'warn') context.warn(message);
    else if (onMissing !== 'skip') fail(message, `It has ${Object.keys(settings).join(', ')}.`);
    return [];
  });
};

export const vars: BuiltinLookup = (terms, given, context) => {
  const { default: fallback } = readOptions(given, { default: undefined }, context);
  return mapInOrder(terms.map(asText), (name) =>
    after(context.scope.read(name), (value) => {
      // Its items are left unrendered, so that one undefined part does not spoil the others.
      if (value !== undefined && !(value instanceof Undefined && fallback !== undefined)) return value as Value;
      if (fallback !== undefined) return fallback;
      throw missing(`No variable named '${name}' was found`, name, () => context.variableNames()).error();
    }),
  );
};

export const varnames: BuiltinLookup = (terms, given, context) => {
  readOptions(given, {}, context);
  const names = context.variableNames();
  const tests = mapInOrder(terms, (term) =>
    compileRegex(asText(term), context.scope.evaluation.regexStops()).testEach(names),
  );
  return after(tests, (results) => results.flatMap((matches) => names.filter((_, index) => matches[index])));
};

export const inventoryHostnames: BuiltinLookup = (terms, given, context) => {
  readOptions(given, {}, context);
  return (
    context.scope.evaluation.environment.matchHosts?.(terms.map(asText).join(',')) ?? fail('there is no inventory here')
  );
};
