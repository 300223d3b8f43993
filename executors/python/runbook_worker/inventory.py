"""Reads inventory scripts and plugins."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.inventory.manager import InventoryManager

from .project import loader
from .wire import encode


def read_inventory(sources: list[str], folder: str) -> dict[str, Any]:
    # A source that fails must not pass for one that has no hosts.
    constants.INVENTORY_ANY_UNPARSED_IS_FAILED = True
    loader.set_basedir(folder)
    inventory = InventoryManager(loader, sources=sources)
    return {
        "hosts": [{"name": host.name, "vars": encode(host.vars, True)} for host in inventory.hosts.values()],
        "groups": [
            {
                "name": group.name,
                "vars": encode(group.vars, True),
                "priority": group.priority,
                "hosts": [host.name for host in group.hosts],
                "children": [child.name for child in group.child_groups],
            }
            for group in inventory.groups.values()
        ],
    }
