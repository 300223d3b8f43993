shop_overrides: {}
shop_defaults:
  name: shop
  version: 4.2.1
  domain: shop.invalid
  registry: example.invalid/shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/managed-by: ansible
  database: {host: db, port: 5432, name: shop, user: shop, pool: {min: 2, max: 20, timeout: 30}}
  cache: {host: cache, port: 6379, ttl: {session: 3600, catalogue: 300, prices: 60}}
  logging: {level: info, format: json, fields: [time, level, logger, request_id, message]}
  tracing: {enabled: false, endpoint: "http://collector:4317", ratio: 0.05}
  rules:
    reader:
      - {apiGroups: [""], resources: [configmaps, services, endpoints], verbs: [get, list, watch]}
    leader:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  jobs:
    - {name: reindex, schedule: "0 3 * * *", args: [reindex, --all]}
    - {name: reports, schedule: "30 6 * * 1", args: [report, --weekly]}
    - {name: cleanup, schedule: "15 * * * *", args: [cleanup, --older-than, 30d]}
  # What every component has, unless it says otherwise. No replicas, so that no pod competes for the cores.
  component:
    replicas: 0
    port: 8080
    public: false
    role: reader
    callers: []
    env: {LOG_LEVEL: info, SHUTDOWN_SECONDS: "20", HTTP_TIMEOUT: "15"}
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}
    probes:
      readinessProbe: {path: /ready, periodSeconds: 5, failureThreshold: 3}
      livenessProbe: {path: /live, periodSeconds: 20, failureThreshold: 6}
    security:
      runAsNonRoot: true
      runAsUser: 10001
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
    settings:
      server: {threads: 8, keepalive: 75, max_body: 2m, gzip: {enabled: true, level: 5}}
      retries: {attempts: 3, backoff: {initial: 0.2, factor: 2, max: 10}}
      metrics: {enabled: true, port: 9090, buckets: [0.01, 0.05, 0.1, 0.5, 1, 5]}
      limits: {per_second: 200, burst: 400, per_user: {per_second: 10, burst: 30}}
  components:
    gateway:
      public: true
      port: 8000
      env: {UPSTREAM_API: "http://shop-api:8080", UPSTREAM_WEB: "http://shop-web:3000"}
      settings:
        server: {threads: 32, max_body: 20m}
        cors: {origins: ["https://shop.invalid"], methods: [GET, POST, PUT, DELETE], max_age: 600}
        routes:
          - {prefix: /api, to: api, timeout: 30}
          - {prefix: /search, to: search, timeout: 5}
          - {prefix: /, to: web, timeout: 10}
    web:
      public: true
      port: 3000
      callers: [gateway]
      env: {NODE_ENV: production, THEME: light}
      settings:
        locales: [en, de, fr, es, it, nl, pl, sv]
        assets: {max_age: 31536000, formats: [avif, webp, jpeg], widths: [320, 640, 1280, 1920]}
    api:
      callers: [gateway, web]
      resources: {requests: {cpu: 250m, memory: 256Mi}}
      settings:
        paging: {default: 25, max: 200}
        payments: {currencies: [EUR, USD, GBP], capture: manual, retries: {attempts: 5}}
        stock: {reserve_minutes: 15, low_at: 5}
    search:
      port: 7700
      callers: [gateway, api]
      resources: {limits: {memory: 2Gi}}
      settings:
        index: {shards: 2, refresh: 30, fields: {title: 5, brand: 3, tags: 2, description: 1}}
    worker:
      role: leader
      env: {QUEUES: orders}
      settings:
        queues:
          orders: {concurrency: 4, visibility: 120}
          mail: {concurrency: 2, visibility: 60}
