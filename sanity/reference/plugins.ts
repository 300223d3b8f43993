/** The filters, tests and lookups that run natively, for `runbook doc`. */
import type { PluginKind } from '../../loader/ansible.ts';
import type { Plugins } from '../../templating/environment.ts';
import { filters } from '../../templating/filters/index.ts';
import { tests } from '../../templating/jinja-tests/index.ts';
import { lookupNames } from '../../templating/lookups/index.ts';
import { summaryOf } from './plugin-summaries.ts';

export const PLUGIN_KINDS: readonly PluginKind[] = ['filter', 'test', 'lookup'];

export interface NativePlugin {
  readonly type: PluginKind;
  readonly name: string;
  readonly source: 'native' | 'project';
  readonly summary: string;
  /** How a template calls it. A `?` marks an optional argument. */
  readonly usage: string;
}

export function usageOf(type: PluginKind, name: string, parameters = 'value, ...'): string {
  if (type === 'lookup') return `lookup('${name}', ...)`;
  const rest = parameters
    .split(', ')
    .slice(parameters.startsWith('*') ? 0 : 1)
    .join(', ');
  return `value ${type === 'filter' ? '|' : 'is'} ${name}${rest && `(${rest})`}`;
}

export function nativePlugins(type: PluginKind, plugins: Plugins): NativePlugin[] {
  const builtin = type === 'lookup' ? undefined : (type === 'filter' ? filters : tests).signatures();
  const own = new Set(plugins[`${type}s`]?.keys());
  const names = new Set([...(builtin?.keys() ?? lookupNames(undefined)), ...own]);
  return [...names].sort().map((name) => ({
    type,
    name,
    source: own.has(name) ? 'project' : 'native',
    summary: own.has(name) ? `A ${type} of this project` : summaryOf(type, name),
    usage: usageOf(type, name, own.has(name) ? undefined : builtin?.get(name)),
  }));
}
