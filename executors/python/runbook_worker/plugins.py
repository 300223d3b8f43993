"""Calls filters, tests and lookups."""

from __future__ import annotations

import functools
from collections import ChainMap
from typing import Any

from ansible.errors import AnsibleError
from ansible.template import Templar

from . import wire
from .finding import load_plugin
from .project import loader
from .variables import TemplateVariables


@functools.cache
def function_of(kind: str, name: str) -> Any:
    plugin = load_plugin(kind, name)
    if not plugin:
        raise AnsibleError(f"No {kind} named '{name}'")
    return plugin.j2_function


def templar_with(**own: Any) -> Any:
    return Templar(loader=loader, variables=ChainMap(own, TemplateVariables()))


def call_in_template(kind: str, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    """For a plugin that needs Jinja's context. `name` is one that Ansible has found, and the values stay data."""
    results: list[Any] = []

    def keep(value: Any) -> str:
        results.append(wire.encode(value))
        return ""

    templar = templar_with(runbook_args=args, runbook_keywords=keywords)
    call = f"runbook_args[0] {'|' if kind == 'filter' else 'is'} {name}(*runbook_args[1:], **runbook_keywords)"
    if hasattr(templar, "evaluate_expression"):
        return wire.encode(templar.evaluate_expression(wire.as_template(call)))
    # Up to 2.18 a template's value passes through text.
    templar.available_variables["runbook_keep"] = keep
    templar.template("{{ runbook_keep(" + call + ") }}")
    return results[0]


def call_lookup(name: str, terms: list[Any], options: dict[str, Any]) -> Any:
    templar = templar_with()
    plugin = load_plugin("lookup", name, loader=loader, templar=templar)
    if not plugin:
        raise AnsibleError(f"The lookup plugin '{name}' was not found")
    return plugin.run(terms, variables=templar.available_variables, **options)


def call_plugin(kind: str, name: str, args: Any, keywords: Any, folder: str) -> Any:
    args, keywords = wire.decode(args), wire.decode(keywords)
    loader.set_basedir(folder)
    if kind == "lookup":
        return wire.encode(call_lookup(name, args, keywords))
    function = function_of(kind, name)
    if not hasattr(function, "jinja_pass_arg"):
        try:
            return wire.encode(function(*args, **keywords))
        except ReferenceError:
            # From 2.19, how Ansible's helpers say that they work only inside a template.
            pass
    return call_in_template(kind, name, args, keywords)
