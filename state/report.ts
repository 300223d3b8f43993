import type { Emit, ResourceStatus } from '../events/types.ts';
import { addressText, type Identity } from './record.ts';

export function report(
  emit: Emit,
  identity: Omit<Identity, 'cluster' | 'apiVersion'>,
  state: ResourceStatus['state'],
  more: Pick<ResourceStatus, 'reason' | 'workloads'> = {},
): void {
  const { kind, name, namespace } = identity;
  const resource = { addr: addressText(identity), resource_type: kind, resource_name: name, namespace };
  emit({ type: 'resource_status', status: { resource, state, ...more } });
}
