/** What filters, tests and lookups have in common when they fail or are given something undefined. */
import { RunbookError } from '../module_utils/errors.ts';
import type { PluginKind } from './environment.ts';
import { Fault, isProviderError, LimitFault, TemplateError } from './errors.ts';
import { asUndefined, Undefined } from './python/markers.ts';
import type { Mapping } from './python/protocols.ts';

/** What a plugin's error becomes: a marker if it used something undefined, or else an error that names the plugin. */
export function pluginFailure(kind: PluginKind | 'lookup', name: string, error: unknown): Undefined {
  if (isProviderError(error) || !(error instanceof RunbookError) || error instanceof LimitFault) throw error;
  const marker = asUndefined(error);
  if (marker) return marker;
  if (error instanceof TemplateError) throw error;
  const { hint, position } = error;
  throw new Fault(`The ${kind} plugin '${name}' failed: ${error.message}`, {
    hint,
    position: position?.file === '<string>' ? undefined : position,
    cause: error,
  });
}

export function firstUndefined(args: readonly unknown[], keywords: Mapping | undefined): unknown {
  const isUndefined = (value: unknown): boolean => value instanceof Undefined;
  return args.find(isUndefined) ?? (keywords && Object.values(keywords).find(isUndefined));
}
