module: k8s_cp
short_description: Copy files to or from a container
description:
  - Copies a file or a folder as C(cp -r) would. If the destination is a folder, the copy goes inside it; otherwise it
    takes the destination's name. Missing parent folders are made.
  - A source that ends in V(/) means what is in that folder. Prefer this form for folders, since it lands in the same
    place whether or not the destination exists.
  - The task reports a change only when the destination differed. Files that the source lacks are left alone.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  namespace:
    description: The namespace of the pod.
    type: str
    required: true
  pod:
    description: The name of the pod.
    type: str
    required: true
  container:
    description: The container, which must be running. Needed when the pod has several.
    type: str
  state:
    description: The direction of the copy.
    type: str
    default: to_pod
    choices: [to_pod, from_pod]
  remote_path:
    description: The path in the container.
    type: path
    required: true
  local_path:
    description:
      - The path on this machine. Give this or O(content).
      - A relative source is sought in C(files) folders first, then in the working directory.
    type: path
  content:
    description: Text to write to the file O(remote_path), with mode 0600.
    type: str
  no_preserve:
    description: When copying O(local_path) to the pod, leave owners and modes to the container's user and umask.
    type: bool
    default: false
notes:
  - The container needs C(sh), C(cat), and to receive files C(head) and C(tar). Without C(sha256sum), C(stat) and C(sed), every copy to it
    counts as a change.
  - Links inside a folder are copied to a pod as links. From a pod they are left out, with a warning, and nothing is
    ever written outside O(local_path).
  - Files from a pod are replaced atomically. New ones get this machine's default mode.
examples: |
  - name: Upload the site
    kubernetes.core.k8s_cp:
      namespace: shop
      pod: web-0
      local_path: public/
      remote_path: /srv/www

  - name: Write a flag file
    kubernetes.core.k8s_cp:
      namespace: shop
      pod: web-0
      content: "on\n"
      remote_path: /tmp/maintenance

  - name: Fetch a database dump
    kubernetes.core.k8s_cp:
      namespace: shop
      pod: db-0
      container: postgres
      state: from_pod
      remote_path: /tmp/shop.dump
      local_path: backups/shop.dump
returns:
  result: {description: A sentence that names the source and the destination., returned: success, type: str}
  status: {description: The HTTP status., returned: when the pod does not exist, type: int}
  reason: {description: The phrase of that status., returned: when the pod does not exist, type: str}
