"""The variables of a play, fetched from runbook as plugins read them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, MutableMapping
from typing import Any

from ansible import constants
from ansible.inventory.host import Host
from ansible.vars.hostvars import HostVars

from . import wire
from .channel import ask
from .project import loader


class Hosts:
    """Stands in for both the inventory and the variable manager behind `hostvars`."""

    def __init__(self) -> None:
        self._variables: dict[str, Any] = {}
        self._loader = loader

    @property
    def hosts(self) -> list[str]:
        names: list[str] = ask("hosts")
        return names

    def _fetch(self, name: str) -> Any:
        if name not in self._variables:
            found = ask("host_variables", name)
            # Each name for this machine finds a host, which plugins such as synchronize count on.
            if found is None and name in constants.LOCALHOST:
                found = ask("host_variables", "localhost")
            self._variables[name] = wire.decode(found)
        return self._variables[name]

    def get_host(self, name: str) -> Any:
        return None if self._fetch(name) is None else Host(name)

    def get_vars(self, host: Any, **_options: Any) -> Any:
        return self._fetch(host.name)


def host_variables() -> Any:
    hosts = Hosts()
    return HostVars(hosts, hosts, loader)


class TemplateVariables(MutableMapping[str, Any]):
    """What the calling template sees, already rendered. A plugin's own changes stay here."""

    def __init__(self, known: dict[str, Any] | None = None) -> None:
        self._known = known or {"hostvars": host_variables()}

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            found = ask("variable", name)
            if not found:
                raise KeyError(name)
            self._known[name] = wire.decode(found[0])
        return self._known[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._known[name] = value

    def __delitem__(self, name: str) -> None:
        del self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*ask("variable_names"), *self._known]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def copy(self) -> TemplateVariables:
        return TemplateVariables(dict(self._known))


# From 2.19 the templar takes only plain dictionaries, in order to render their items. Ours are rendered already.
with contextlib.suppress(ImportError, AttributeError):
    from ansible._internal._templating import _jinja_bits

    layers_of = _jinja_bits._flatten_and_lazify_vars
    _jinja_bits._flatten_and_lazify_vars = lambda each: [each] if type(each) is TemplateVariables else layers_of(each)
