shop_replicas: 2
tenant_pod_limit: 50
