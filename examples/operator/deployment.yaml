apiVersion: apps/v1
kind: Deployment
metadata: {name: website-operator, namespace: website-operator}
spec:
  # One acts, and the other stands by.
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: website-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: website-operator}
    spec:
      serviceAccountName: website-operator
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: registry.example.com/website-operator:1
          args:
            - --leader-elect
            - --leader-election-id=website-operator
            - --health-probe-bind-address=:6789
            - --metrics-bind-address=:8443
            - --metrics-secure
            - --metrics-require-rbac
          env:
            - {name: ANSIBLE_GATHERING, value: explicit}
          ports:
            - {name: probes, containerPort: 6789}
            - {name: metrics, containerPort: 8443}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
          resources:
            requests: {cpu: 10m, memory: 128Mi}
            limits: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
