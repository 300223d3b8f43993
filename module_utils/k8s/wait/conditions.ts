/** Which conditions the built-in kinds can report. A custom resource may report any. */
import type { Dict } from '../../values.ts';
import { groupKindOf, groupOf, textAt } from '../objects.ts';

const BUILT_IN_GROUP =
  /^(?:[^.]*|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|networking|node|rbac\.authorization|scheduling|storage)\.k8s\.io)$/;

/** Other controllers add their own conditions to these. */
const OPEN_KINDS = new Set(['Pod', 'Node', 'ComponentStatus', 'CertificateSigningRequest.certificates.k8s.io']);

/** The types that Kubernetes itself sets. A built-in kind that is in neither table has no conditions at all. */
const USUAL_TYPES: Readonly<Record<string, RegExp>> = {
  Namespace: /^Namespace/,
  PersistentVolumeClaim: /Resiz|Modify/,
  ReplicationController: /^ReplicaFailure$/,
  Service: /^LoadBalancer/,
  'APIService.apiregistration.k8s.io': /^Available$/,
  'CustomResourceDefinition.apiextensions.k8s.io':
    /^(?:Established|NamesAccepted|NonStructuralSchema|Terminating|KubernetesAPI.*)$/,
  'DaemonSet.apps': /^$/,
  'Deployment.apps': /^(?:Available|Progressing|ReplicaFailure)$/,
  'HorizontalPodAutoscaler.autoscaling': /^(?:AbleToScale|Scaling.*)$/,
  'Job.batch': /^(?:Complete|Failed|FailureTarget|Suspended|SuccessCriteriaMet)$/,
  'PodDisruptionBudget.policy': /^DisruptionAllowed$/,
  'ReplicaSet.apps': /^ReplicaFailure$/,
  'ServiceCIDR.networking.k8s.io': /^Ready$/,
  'StatefulSet.apps': /^$/,
  'ValidatingAdmissionPolicy.admissionregistration.k8s.io': /^$/,
};

function isOpen(object: Dict): boolean {
  return !BUILT_IN_GROUP.test(groupOf(textAt(object, 'apiVersion') ?? '')) || OPEN_KINDS.has(groupKindOf(object));
}

export function hasNoConditions(object: Dict): boolean {
  return !isOpen(object) && !Object.hasOwn(USUAL_TYPES, groupKindOf(object));
}

export function usuallyReports(object: Dict, type: string): boolean {
  return isOpen(object) || (!hasNoConditions(object) && USUAL_TYPES[groupKindOf(object)]?.test(type) === true);
}
