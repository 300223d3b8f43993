module: k8s
short_description: Create, update and delete Kubernetes objects
description:
  - Brings objects of any kind in line with their definitions. An object that is missing is created, and one that
    exists is patched, unless O(apply) or O(force) asks for another way.
  - The task is changed only when its own write changed an object. Defaults, other spellings of a quantity and a
    controller's updates do not count.
  - Several objects are written in the order given, and then awaited together.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_name, k8s_resource, k8s_wait, k8s_wait_for]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  state:
    description:
      - With V(present) the object is created or updated, and with V(absent) it is deleted.
      - With V(patched) it is updated if it exists, and never created.
    type: str
    default: present
    choices: [absent, present, patched]
  force:
    description: Replace an existing object with the definition, in place of patching it. It is not deleted.
    type: bool
    default: false
  template:
    description:
      - A Jinja template of the definitions, or a list of them. Each is a path, or a dict with C(path).
      - The dict may also set C(trim_blocks), C(lstrip_blocks), C(newline_sequence), and the C(_start_string) and
        C(_end_string) of C(variable), C(block) and C(comment).
    type: raw
  apply:
    description:
      - Also remove the fields that the previous definition had and this one lacks, as C(kubectl apply) does.
      - Fields that others set are kept.
    type: bool
    default: false
  server_side_apply:
    description: With O(apply), let the server merge the definition and track who owns each field.
    type: dict
    suboptions:
      field_manager:
        description: The name that owns the applied fields.
        type: str
        required: true
      force_conflicts:
        description: Take over fields that another manager owns, in place of failing.
        type: bool
        default: false
  merge_type:
    description:
      - The kinds of patch to try, in order. By default a strategic merge is tried, and then a JSON merge.
      - A JSON merge replaces whole lists. The task warns when that removes a container, a port or the like.
    type: list
    elements: str
    choices: [merge, strategic-merge]
  subresource:
    description:
      - Write through this subresource of an object that exists. The result is still the object itself.
      - V(status) takes the definition's C(status), V(scale) its C(spec.replicas), and V(approval) the C(status.conditions) of a CertificateSigningRequest.
      - O(force) replaces the whole status, and O(apply) needs O(server_side_apply). Ansible has no such option.
    type: str
    choices: [status, scale, approval]
  recreate:
    description:
      - Delete the object and create it again when the update is refused only for immutable fields.
      - The new object is validated first, and O(wait_timeout) bounds the wait for the old one to go.
      - A PersistentVolumeClaim, PersistentVolume, Namespace or CustomResourceDefinition is never recreated.
      - Ansible has no such option.
    type: bool
    default: false
  append_hash:
    description:
      - Add a hash of its data to the name of a ConfigMap or Secret, so that new data makes a new object.
      - The C(k8s_config_resource_name) filter gives the same name.
    type: bool
    default: false
  generate_name:
    description: For an object with no name, a prefix to which random letters are added. Every run makes a new object.
    type: str
  label_selectors:
    description:
      - Act only on the definitions whose labels match all of these, such as V(tier=web) or V(!canary).
      - With O(state=absent) the live objects' labels are tested, and with no name every match is deleted.
    type: list
    elements: str
  delete_all:
    description: With O(state=absent) and no name or definition, delete every object of O(kind) in O(namespace).
    type: bool
    default: false
    aliases: [all]
  delete_options:
    description: How to delete.
    type: dict
    suboptions:
      propagationPolicy:
        description: Whether dependents are deleted first, deleted afterwards or left. The default depends on the kind.
        type: str
        choices: [Foreground, Background, Orphan]
      gracePeriodSeconds:
        description: The time that a pod gets to shut down.
        type: int
      preconditions:
        description: Fail unless the object is this very one.
        type: dict
        suboptions:
          resourceVersion:
            description: The version that it must have.
            type: str
          uid:
            description: The UID that it must have.
            type: str
  continue_on_error:
    description: Go on after an object fails, and report its RV(error) without failing the task.
    type: bool
    default: false
  hidden_fields:
    description:
      - Fields to leave out of the result and the diff, such as V(metadata.managedFields) or V(spec.containers[0].env).
      - A key with dots goes in brackets. A change to hidden fields alone is written, and the task is not changed.
    type: list
    elements: str
  validate:
    description: Check every definition against the cluster's OpenAPI schemas before anything is written.
    type: dict
    suboptions:
      fail_on_error:
        description: Fail on what is found, in place of warning.
        type: bool
      strict:
        description: Count an unknown field as an error.
        type: bool
        default: true
      version:
        description: The Kubernetes version that the definitions are meant for. Another than the cluster's gives a warning.
        type: str
examples: |
  - name: Create a namespace
    kubernetes.core.k8s:
      kind: Namespace
      name: shop

  - name: Apply a manifest, and wait for its rollouts
    kubernetes.core.k8s:
      namespace: shop
      src: shop.yaml
      apply: true
      wait: true

  - name: Run a Job again whenever its definition changes
    kubernetes.core.k8s:
      recreate: true
      wait: true
      definition:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate, namespace: shop}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers: [{name: migrate, image: "shop/migrate:2"}]

  - name: Wait for a load balancer's address
    kubernetes.core.k8s:
      namespace: shop
      src: service.yaml
      wait_for: status.loadBalancer.ingress

  - name: Approve a certificate request
    kubernetes.core.k8s:
      api_version: certificates.k8s.io/v1
      kind: CertificateSigningRequest
      name: shop-admin
      subresource: approval
      definition:
        status:
          conditions: [{type: Approved, status: "True", reason: ByPlaybook}]

  - name: Delete the canaries
    kubernetes.core.k8s:
      state: absent
      api_version: apps/v1
      kind: Deployment
      namespace: shop
      label_selectors: [track=canary]
returns:
  result:
    description:
      - For one definition, the object after the task, or the server's reply to a delete; empty when there is none.
      - For any other number, C(results), a list with the keys of this table and C(changed) for each. After a failure it
        tells what was written.
      - For a delete by O(label_selectors) alone, a list of the server's replies.
    returned: success
    type: raw
  method:
    description: V(create), V(update), V(apply), V(replace), V(recreate) or V(delete).
    returned: for one definition that was acted on
    type: str
  duration:
    description: The seconds that the wait took.
    returned: for one definition with O(wait), outside check mode
    type: int
  error:
    description: The C(msg) and C(reason) of a failure that O(continue_on_error) let pass.
    returned: when that happened to the only definition
    type: dict
  reason:
    description: The HTTP phrase of the server's refusal, such as V(Conflict).
    returned: when the server refused
    type: str
