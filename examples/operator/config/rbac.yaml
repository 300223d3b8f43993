apiVersion: v1
kind: Namespace
metadata:
  name: website-operator
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: website-operator, namespace: website-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: website-operator
rules:
  # A watch with a finalizer needs `update` here too.
  - {apiGroups: [example.com], resources: [websites], verbs: [get, list, watch]}
  - {apiGroups: [example.com], resources: [websites/status], verbs: [update, patch]}
  # What the role makes. `list` and `watch` let the operator notice an edit or a deletion.
  - {apiGroups: [""], resources: [configmaps, services], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch]}
  # For --metrics-require-rbac.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: website-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: website-operator}
subjects:
  - {kind: ServiceAccount, name: website-operator, namespace: website-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leader-election, namespace: website-operator}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: leader-election, namespace: website-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election}
subjects:
  - {kind: ServiceAccount, name: website-operator, namespace: website-operator}
---
# Bind this to the ServiceAccount of whatever scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: website-operator-metrics-reader
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
