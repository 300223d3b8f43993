options:
  kubeconfig:
    description: The path of a kubeconfig, or its content as a dict. Falls back on C(K8S_AUTH_KUBECONFIG), then C(KUBECONFIG).
    type: raw
    aliases: [kubeconfig_path]
  context:
    description: The kubeconfig context to use. Falls back on C(K8S_AUTH_CONTEXT), then C(HELM_KUBECONTEXT).
    type: str
    aliases: [kube_context]
  host:
    description: The URL of the API server, in place of the kubeconfig's. Falls back on C(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token, in place of the kubeconfig's credentials. Falls back on C(K8S_AUTH_API_KEY).
    type: str
  ca_cert:
    description: A file with the certificates that the API server's is checked against. Falls back on C(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  validate_certs:
    description: With V(false), the API server's certificate is not checked. Falls back on C(K8S_AUTH_VERIFY_SSL).
    type: bool
    default: true
    aliases: [verify_ssl]
