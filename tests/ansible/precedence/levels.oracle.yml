args: [-i, inventory/hosts.yml, -e, to_extra_vars=extra_vars]
