/** How modules reach the operator, when their run is one of its reconciles. */
import type { Settings } from './k8s/connection/settings.ts';
import type { ApiRequest } from './k8s/connection/transport.ts';
import type { RunContext, RunResource } from './module.ts';
import type { Dict } from './values.ts';

/** What the operator's proxy does for other programs, done for native modules without it. */
export interface DirectAccess {
  /** The operator's own. They never reach a file or a child process. */
  readonly settings: Settings;
  /** Sends a request with ownership added, and has the kinds of the owner's dependents watched. */
  exchange(request: ApiRequest, send: (request: ApiRequest) => Promise<Dict>): Promise<Dict>;
}

export type MetricUpdate = { readonly name: string; readonly description: string } & (
  | { readonly type: 'counter'; readonly add: number }
  | { readonly type: 'gauge'; readonly set: number | undefined; readonly add: number }
  | { readonly type: 'histogram' | 'summary'; readonly observe: number | undefined }
);

export interface RunningReconcile {
  /** Gives `undefined` unless the settings are those of this run's kubeconfig. */
  directAccess(settings: Settings): DirectAccess | undefined;
  requeueAfter(milliseconds: number): void;
  updateMetric(update: MetricUpdate): void;
}

/** The operator provides one for each of its sessions. */
export const runningReconcile: RunResource<RunningReconcile | undefined> = {
  lifetime: 'engine',
  create: () => undefined,
};

export function reconcileOf({ shared }: RunContext): RunningReconcile | undefined {
  return shared(runningReconcile);
}
