"""Says what the installed Ansible has under a name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as plugin_loader

from .wire import encode


def missing(found: Any, name: str) -> dict[str, Any]:
    """A short name may stand for one in a collection, which is then what must be installed."""
    return {"missing": (found.redirect_list or [name])[-1]}


def find_action(name: str, module: Any) -> Any:
    return plugin_loader.action_loader.find_plugin_with_context(module.resolved and module.action_plugin or name)


def find_module(name: str) -> dict[str, Any]:
    try:
        module = plugin_loader.module_loader.find_plugin_with_context(name, ".py")
        if not module.resolved:
            module = plugin_loader.module_loader.find_plugin_with_context(name)
        action = find_action(name, module)
    except AnsibleError as error:
        return {"missing": name, "reason": str(error)}
    if not module.resolved and not action.resolved:
        return missing(module, name)
    found = module if module.resolved else action
    result = {"name": found.resolved_fqcn or name, "path": found.plugin_resolved_path, "hasAction": action.resolved}
    if action.resolved:
        # Ansible runs an action plugin in check mode whether or not its author has thought of that.
        is_builtin = action.plugin_resolved_collection == "ansible.builtin"
        result["ignoresCheckMode"] = (
            not is_builtin and b"check_mode" not in Path(action.plugin_resolved_path).read_bytes()
        )
    return result


def load_plugin(kind: str, name: str, **options: Any) -> Any:
    try:
        return getattr(plugin_loader, f"{kind}_loader").get(name, **options)
    except KeyError:
        # How the loaders of filters and tests say that a collection is not installed.
        return None


def find_plugin(kind: str, name: str) -> dict[str, Any]:
    try:
        if kind == "lookup":
            found = plugin_loader.lookup_loader.find_plugin_with_context(name)
            return {"name": name, "path": found.plugin_resolved_path} if found.resolved else missing(found, name)
        plugin = load_plugin(kind, name)
    except AnsibleError as error:
        return {"missing": name, "reason": str(error)}
    return {"name": name, "path": getattr(plugin, "_original_path", "")} if plugin else {"missing": name}


def group_members(group: str) -> list[str]:
    """The modules of a group of `module_defaults`."""
    from ansible.playbook.play import Play

    return list(Play()._resolve_group(group, mandatory=False)[1])


def plugin_docs(kind: str, name: str) -> Any:
    from ansible.utils.plugin_docs import get_plugin_docs

    loader = getattr(plugin_loader, f"{kind}_loader")
    try:
        doc, examples, returns, _ = get_plugin_docs(name, kind, loader, plugin_loader.fragment_loader, False)
    except AnsibleError:
        return encode({})
    return encode({**(doc or {}), "examples": examples or "", "returns": returns or {}})


def module_docs(path: str) -> Any:
    from ansible.utils.plugin_docs import get_docstring

    doc, examples, returns, _ = get_docstring(path, plugin_loader.fragment_loader)
    return encode({**(doc or {}), "examples": examples or "", "returns": returns or {}})
