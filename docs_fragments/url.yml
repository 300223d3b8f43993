options:
  url: {description: The address., type: str, required: true}
  url_password: {description: The password for Basic or Digest authentication., type: str, aliases: [password]}
  force_basic_auth: {description: "Send the password with the first request, not after a 401.", type: bool, default: false}
  use_netrc:
    description: With no other credentials, take them from C(~/.netrc) or the file in C(NETRC).
    type: bool
    default: true
  use_gssapi: {description: Not supported. A task that turns it on fails., type: bool, default: false}
  force: {description: "Ask for a fresh copy, whatever the age of the file at O(dest).", type: bool, default: false}
  http_agent: {description: The User-Agent header., type: str, default: ansible-httpget}
  use_proxy: {description: "Honour C(http_proxy), C(https_proxy) and C(no_proxy).", type: bool, default: true}
  validate_certs:
    description: Check the server's certificate against the system's authorities, or those in C(SSL_CERT_FILE).
    type: bool
    default: true
  client_cert: {description: "A PEM file with a client certificate, and perhaps its key.", type: path}
  client_key: {description: A PEM file with the key of O(client_cert)., type: path}
  ciphers: {description: "The TLS ciphers to offer, by their OpenSSL names.", type: list, elements: str}
  decompress: {description: Unpack a reply that is gzip-encoded., type: bool, default: true}
  unredirected_headers: {description: Headers to leave out after a redirect., type: list, elements: str, default: []}
notes:
  - >-
    After a redirect to another host or port, no password, cookie or client certificate is sent, nor a header whose name
    suggests a credential, such as C(Authorization) or C(PRIVATE-TOKEN).
