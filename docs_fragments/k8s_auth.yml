options:
  kubeconfig:
    description:
      - A kubeconfig, as a path, as several paths in a list or joined by C(:), or as a dict.
      - Falls back to C(K8S_AUTH_KUBECONFIG), C(KUBECONFIG), the service account of the pod, then C(~/.kube/config).
    type: raw
  context:
    description: The kubeconfig context to use in place of the current one. Falls back to C(K8S_AUTH_CONTEXT).
    type: str
  host:
    description: The URL of the API server, which may be plain C(http). Falls back to C(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token. Falls back to C(K8S_AUTH_API_KEY).
    type: str
  username:
    description: The user for HTTP basic authentication. Falls back to C(K8S_AUTH_USERNAME).
    type: str
  password:
    description: The password for HTTP basic authentication. Falls back to C(K8S_AUTH_PASSWORD).
    type: str
  validate_certs:
    description:
      - Whether to check the server's certificate. It is checked unless the kubeconfig says otherwise.
      - Falls back to C(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: A PEM file of the authorities to trust. Falls back to C(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: A PEM file with the client's certificate. Falls back to C(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: A PEM file with the key of O(client_cert). Falls back to C(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description:
      - The URL of an HTTP proxy to tunnel through.
      - Falls back to C(K8S_AUTH_PROXY), then the kubeconfig's C(proxy-url), then C(HTTPS_PROXY) with C(NO_PROXY).
    type: str
  no_proxy:
    description:
      - Hosts, domains, addresses and networks to reach without the proxy, joined by commas.
      - Falls back to C(K8S_AUTH_NO_PROXY).
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: C(USER:PASSWORD) for C(Proxy-Authorization). Falls back to C(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      basic_auth:
        description: C(USER:PASSWORD) for C(Authorization). Falls back to C(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      user_agent:
        description: The C(User-Agent). Falls back to C(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
  persist_config:
    description: Whether to write refreshed OIDC tokens back to the kubeconfig. Falls back to C(K8S_AUTH_PERSIST_CONFIG).
    type: bool
  impersonate_user:
    description: A user to act as. Falls back to C(K8S_AUTH_IMPERSONATE_USER).
    type: str
  impersonate_groups:
    description: Groups to act as. Falls back to C(K8S_AUTH_IMPERSONATE_GROUPS), joined by commas.
    type: list
    elements: str
  use_context_namespace:
    description:
      - Where a task may leave the namespace out and does, take that of the kubeconfig's context, as kubectl does.
      - Falls back to C(RUNBOOK_USE_CONTEXT_NAMESPACE). Ansible has no such option.
    type: bool
notes:
  - A connection option always wins over the kubeconfig.
