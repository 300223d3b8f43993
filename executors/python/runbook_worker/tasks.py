"""Runs one task through Ansible's own task executor. Loops, conditions and retries stay with runbook."""

from __future__ import annotations

import dataclasses
import inspect
import json
import os
from typing import Any

from ansible import constants
from ansible.executor.task_executor import TaskExecutor
from ansible.inventory.host import Host
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader as plugin_loader
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from . import project, wire
from .channel import ask, tell
from .project import loader
from .variables import host_variables

# These watch the connection itself come and go, so their modules must use it.
OWN_CONNECTION = ("reboot", "wait_for_connection")


class Discard:
    """Takes the place of the queue to Ansible's callbacks."""

    def __getattr__(self, _name: str) -> Any:
        return lambda *_args, **_options: None


@dataclasses.dataclass
class Delegation:
    """All that the task executor asks of a variable manager."""

    host: str | None
    variables: Any

    def get_delegated_vars_and_hostname(self, *_args: Any) -> tuple[dict[str, Any], str | None]:
        return {"ansible_delegated_vars": {self.host: self.variables}} if self.host else {}, self.host


def prepare_task(action: str, connection: str) -> None:
    """Loads in the server what each fork would otherwise load again."""
    plugin_loader.action_loader.get("ansible.legacy.normal", class_only=True)
    plugin_loader.action_loader.get(action, class_only=True)
    plugin_loader.connection_loader.get(connection, class_only=True)
    plugin_loader.shell_loader.get("sh", class_only=True)


def plain(value: Any) -> Any:
    """For `json.dumps`, which knows none of Ansible's own types."""
    encoded = wire.encode(value)
    return wire.decode(encoded) if isinstance(encoded, (list, str)) or wire.TAG not in encoded else str(value)


def send_modules_to_agent(executor: Any) -> None:
    """An action plugin's modules then run in runbook's agent, which has their code loaded."""
    through_connection = ActionBase._execute_module

    def execute_module(
        self: Any,
        module_name: str | None = None,
        module_args: dict[str, Any] | None = None,
        tmp: Any = None,
        task_vars: dict[str, Any] | None = None,
        *more: Any,
        **options: Any,
    ) -> Any:
        output = None
        # A plugin such as synchronize runs its module on a connection of its own.
        if self._connection is executor._connection and not more and not options.get("wrap_async"):
            name = module_name or self._task.action
            args = dict(self._task.args if module_args is None else module_args)
            ignoring = {"ignore_unknown_opts": True} if options.get("ignore_unknown_opts") else {}
            self._update_module_args(name, args, task_vars or {}, **ignoring)
            output = ask("run_module", name, json.dumps(args, default=plain))
        if output is None:
            return through_connection(self, module_name, module_args, tmp, task_vars, *more, **options)
        profile = ["legacy"] if "profile" in inspect.signature(self._parse_returned_data).parameters else []
        result = self._parse_returned_data(output, *profile)
        for stream in ("stdout", "stderr"):
            if stream in result:
                result.setdefault(f"{stream}_lines", (result[stream] or "").splitlines())
        return result

    ActionBase._execute_module = execute_module


def simplify(result: dict[str, Any]) -> dict[str, Any]:
    """From 2.19 these are objects. runbook reads them in the form that a module prints them in."""

    def printed(item: Any) -> Any:
        if not hasattr(item, "event"):
            return item
        # The task executor wraps what a plugin raises in an error of its own.
        cause = item.event
        while cause.chain and cause.chain.event.formatted_traceback:
            cause = cause.chain.event
        event = {"msg": item.event.msg, "formatted_traceback": cause.formatted_traceback}
        return {"event": event, "version": getattr(item, "version", None), "date": getattr(item, "date", None)}

    for key in ("warnings", "deprecations"):
        if isinstance(result.get(key), list):
            result[key] = [printed(item) for item in result[key]]
    if "exception" in result:
        result["exception"] = printed(result["exception"])
    return result


def load_task(action: str, args: dict[str, Any], keywords: dict[str, Any], search_path: list[str]) -> Any:
    task = Task.load({action: {}, **keywords}, block=Block(play=Play()), loader=loader)
    # Ansible's parser would make this of a command line; it is passed by, as it would also read the text as a template.
    if "cmd" in args and action in constants.MODULE_REQUIRE_ARGS:
        args["_raw_params"] = args.pop("cmd")
    task.args = args
    task.get_search_path = lambda: list(search_path)
    return task


def run_task(
    *,
    action: str,
    args: Any,
    keywords: Any,
    flags: dict[str, Any],
    passwords: dict[str, str],
    host: str,
    variables: Any,
    delegate_variables: Any,
    connection_variables: Any,
    search_path: list[str],
    folder: str,
    use_agent: bool,
) -> Any:
    project.set_flags(**flags)
    Display().verbosity = flags["verbosity"]
    if flags["verbosity"]:
        # From 2.19, an error has no traceback unless one is asked for.
        os.environ.setdefault("ANSIBLE_DISPLAY_TRACEBACK", "error")
    loader.set_basedir(folder)
    task = load_task(action, wire.decode(args), wire.decode(keywords), search_path)
    masters = os.path.join(os.path.dirname(constants.DEFAULT_LOCAL_TMP), "ssh")
    common = {"hostvars": host_variables(), "omit": "__omit_place_holder__", "ansible_control_path_dir": masters}
    if wire.MARKS_TEMPLATES:
        del common["omit"]
    delegation = Delegation(task.delegate_to, {**common, **wire.decode(delegate_variables)})
    job_variables = {**common, **wire.decode(variables), **delegation.get_delegated_vars_and_hostname()[0]}
    (delegation.variables if delegation.host else job_variables).update(wire.decode(connection_variables))
    job_variables.setdefault("vars", dict(job_variables))
    parts = {
        "host": Host(host),
        "task": task,
        "job_vars": job_variables,
        "play_context": PlayContext(task.play, passwords),
        "new_stdin": None,
        "loader": loader,
        "shared_loader_obj": plugin_loader,
        "final_q": Discard(),
        "variable_manager": delegation,
    }
    executor = TaskExecutor(**{name: parts[name] for name in inspect.signature(TaskExecutor).parameters})
    if action.rpartition(".")[2] in OWN_CONNECTION:
        tell("reset", host)
    elif use_agent:
        send_modules_to_agent(executor)
    try:
        return wire.encode(simplify(executor.run()))
    finally:
        loader.cleanup_all_tmp_files()
