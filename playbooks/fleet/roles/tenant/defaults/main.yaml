tenant_pod_limit: 10
