from ansible.plugins.inventory import BaseInventoryPlugin

DOCUMENTATION = """
name: counted
short_description: List hosts, each with its place
description: For the tests.
options:
  plugin: {description: This plugin., required: true}
  names: {description: The hosts., type: list}
"""


class InventoryModule(BaseInventoryPlugin):
    NAME = "counted"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        for size, name in enumerate(self.get_option("names"), start=2):
            inventory.add_host(name, inventory.add_group("large"))
            inventory.set_variable(name, "size", size)
            inventory.set_variable(name, "label", f"number {size}")
