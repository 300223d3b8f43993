/** What `import ... from 'runbook'` offers to a user's modules, filters and lookups. Each name is a lasting promise. */
export { ModuleError } from '../../module_utils/errors.ts';
export { authSpec, nameSpec, resourceSpec, stateSpec, waitSpec } from '../../module_utils/k8s/spec.ts';
export { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
export { joinSpecs, type Params, type Spec } from '../../module_utils/spec/types.ts';
export type { Dict, Value } from '../../module_utils/values.ts';
export type { LookupContext } from '../../templating/environment.ts';
export { defineFilter, defineLookup } from './define.ts';
export { applyDefinitions, connect, type KubernetesClient } from './kubernetes.ts';
