#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule
from kubernetes import client, config


def main() -> None:
    module = AnsibleModule({"name": {"required": True}, "namespace": {"required": True}})
    name, namespace = module.params["name"], module.params["namespace"]
    config.load_kube_config()
    api = client.CoreV1Api()
    missing = not api.list_namespaced_service_account(namespace, field_selector=f"metadata.name={name}").items
    if missing:
        api.create_namespaced_service_account(namespace, {"metadata": {"name": name}})
    module.exit_json(changed=missing)


main()
