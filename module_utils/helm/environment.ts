import { delimiter } from 'node:path';
import type { Environment } from '../files.ts';
import { compactJson } from '../json.ts';
import { kubeconfigPaths } from '../k8s/connection/kubeconfig.ts';
import type { RunContext } from '../module.ts';
import type { Params } from '../spec/types.ts';
import { isDict } from '../values.ts';
import type { Helm } from './binary.ts';
import type { connectionSpec } from './spec.ts';

export type ConnectionParams = Partial<Params<typeof connectionSpec>>;

/** A task's connection options as the variables that helm and its plugins read. */
export function connectionEnvironment(helm: Helm, params: ConnectionParams, context: RunContext): Environment {
  // A sandbox run's own environment names the sandbox, and no option may lead away from it.
  if (context.env.RUNBOOK_SANDBOX) return {};
  const { kubeconfig } = params;
  const variables = {
    KUBECONFIG: isDict(kubeconfig)
      ? helm.scratch.file('kubeconfig', compactJson(kubeconfig))
      : kubeconfig && kubeconfigPaths(kubeconfig, context).join(delimiter),
    HELM_KUBECONTEXT: params.context,
    HELM_KUBEAPISERVER: params.host,
    HELM_KUBETOKEN: params.api_key,
    HELM_KUBECAFILE: params.ca_cert,
    HELM_KUBEINSECURE_SKIP_TLS_VERIFY: params.validate_certs === false && 'true',
  };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
}
