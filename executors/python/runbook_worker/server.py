"""Finds plugins in this process, and forks for whatever runs them, so that a crash costs only its own task."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import subprocess
import traceback
from collections.abc import Callable
from typing import IO, Any

from . import project
from .channel import Channel


def lazy(module: str, function: str) -> Callable[..., Any]:
    return lambda **params: getattr(importlib.import_module(f"{__package__}.{module}"), function)(**params)


HANDLERS: dict[str, Callable[..., Any]] = {
    "add_folders": project.add_folders,
    "set_environment": project.set_environment,
    "find_module": lazy("finding", "find_module"),
    "find_plugin": lazy("finding", "find_plugin"),
    "group_members": lazy("finding", "group_members"),
    "module_docs": lazy("finding", "module_docs"),
    "plugin_docs": lazy("finding", "plugin_docs"),
    "bundle": lazy("bundles", "bundle"),
    "prepare_task": lazy("tasks", "prepare_task"),
    "run_task": lazy("tasks", "run_task"),
    "call_plugin": lazy("plugins", "call_plugin"),
    "read_inventory": lazy("inventory", "read_inventory"),
    "prepare_sanity": lazy("sanity", "prepare"),
    "read_docs": lazy("sanity", "read_docs"),
    "read_spec": lazy("sanity", "read_spec"),
}


def serve_in_fork(connection: socket.socket, inherited: list[Any]) -> int:
    pid = os.fork()
    if pid:
        connection.close()
        return pid
    try:
        # Its own group, so that runbook can end it with all that it has started.
        os.setsid()
        for number in (signal.SIGTERM, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        for each in inherited:
            each.close()
        channel = Channel(connection.makefile("rb"), connection.makefile("wb"))
        channel.send(note="pid", text=str(os.getpid()))
        while True:
            channel.serve_one(HANDLERS)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def close_ssh_masters(folder: str) -> None:
    """Ansible's ssh plugin leaves a process behind for each host, unless it is told to stop."""
    for entry in os.scandir(folder) if os.path.isdir(folder) else []:
        with contextlib.suppress(OSError):
            stop = ["ssh", "-F", os.devnull, "-S", entry.path, "-O", "exit", "host"]
            subprocess.run(stop, capture_output=True, check=False)


def serve(reader: IO[bytes], writer: IO[bytes], folder: str) -> None:
    channel = Channel(reader, writer)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(os.path.join(folder, "socket"))
    listener.listen(128)
    forks: set[int] = set()

    def start(**settings: Any) -> dict[str, str]:
        project.start(**settings)
        return {"folder": folder}

    try:
        while True:
            ready, _, _ = select.select([reader.fileno(), listener.fileno()], [], [])
            forks -= {pid for pid in forks if os.waitpid(pid, os.WNOHANG)[0]}
            if reader.fileno() in ready:
                channel.serve_one({**HANDLERS, "start": start})
            if listener.fileno() in ready:
                # A collection in the fork would otherwise copy every page that it looks at.
                gc.freeze()
                forks.add(serve_in_fork(listener.accept()[0], [reader, writer, listener]))
    except SystemExit:
        pass
    finally:
        for pid in forks:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGTERM)
        close_ssh_masters(os.path.join(folder, "ssh"))
