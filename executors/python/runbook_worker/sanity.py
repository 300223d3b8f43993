"""Takes the docs and the argument spec out of a module, for `runbook sanity` to judge."""

from __future__ import annotations

import ast
import importlib
import inspect
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterable, Mapping
from types import FrameType
from typing import Any

import yaml
from ansible import constants, module_utils, release
from ansible.module_utils import basic
from ansible.module_utils.common.yaml import SafeLoader
from ansible.plugins import loader as plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.plugin_docs import add_fragments

from .channel import Channel
from .wire import encode

SECTIONS = ("DOCUMENTATION", "EXAMPLES", "RETURN")
POSITIONAL = list(inspect.signature(basic.AnsibleModule.__init__).parameters)[1:]


def prepare(folder: str, collection: str | None) -> str:
    """Makes the folder importable wherever it lies, and gives ansible-core's version."""
    # Many modules import it, and each fork would otherwise do so anew.
    importlib.import_module("ansible.module_utils.urls")
    if collection is None:
        plugin_loader.add_all_plugin_dirs(folder)
        module_utils.__path__.append(os.path.join(folder, "module_utils"))
        return str(release.__version__)
    own, beside = (tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP) for _ in range(2))
    link = os.path.join(own, "collections", "ansible_collections", *collection.split("."))
    os.makedirs(os.path.dirname(link))
    os.symlink(folder, link)
    tree = os.path.dirname(os.path.dirname(folder))
    if os.path.basename(tree) == "ansible_collections":
        os.symlink(os.path.dirname(tree), os.path.join(beside, "collections"))
    AnsibleCollectionConfig.playbook_paths = [own, beside]
    importlib.import_module("ansible_collections")
    return str(release.__version__)


def flatten(value: Any, path: list[str], objects: list[dict[str, Any]]) -> Any:
    """Adds to `objects` whatever JSON has no form for, such as a function, a set or a date."""
    if isinstance(value, Mapping):
        objects.extend({"path": [*path, str(key)], "kind": "key"} for key in value if not isinstance(key, str))
        return {key: flatten(item, [*path, str(key)], objects) for key, item in value.items()}
    if value is None or isinstance(value, (str, int, float)):
        return value
    if callable(value):
        objects.append({"path": path, "kind": "function"})
        return getattr(value, "__name__", type(value).__name__)
    if not isinstance(value, (list, tuple)):
        objects.append({"path": path, "kind": type(value).__name__})
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [flatten(item, [*path, str(index)], objects) for index, item in enumerate(value)]
    return str(value)


def extracted(value: Any) -> dict[str, Any]:
    objects: list[dict[str, Any]] = []
    return {"value": encode(flatten(value, [], objects)), "objects": objects}


def with_fragments(value: Any, file: str, section: str) -> dict[str, Any]:
    # RETURN takes fragments from ansible-core 2.20.
    options = {"section": section} if "section" in inspect.signature(add_fragments).parameters else {}
    if not isinstance(value, dict) or not (options or section == "DOCUMENTATION"):
        return extracted(value)
    try:
        add_fragments(value, file, plugin_loader.fragment_loader, is_module=True, **options)
    except Exception as error:
        return {**extracted(value), "fragmentError": str(error).replace(file, os.path.basename(file))}
    return extracted(value)


def parsed(text: str) -> tuple[Any, dict[str, Any]]:
    try:
        return yaml.load(text, Loader=SafeLoader), {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        message = getattr(error, "problem", None) or str(error)
        return None, {"syntaxError": {"message": message, "line": mark.line + 1 if mark else 1}}


def sections_in(tree: ast.Module) -> dict[str, dict[str, Any]]:
    found = {}
    for node in tree.body:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            for name in {getattr(target, "id", "") for target in node.targets}.intersection(SECTIONS):
                found[name] = {"text": node.value.value, "line": node.value.lineno}
    return found


def holds_only_docs(tree: ast.Module) -> bool:
    """So does a module whose work an action plugin or a PowerShell file does."""
    return all(
        isinstance(node, ast.Assign)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
        for node in tree.body
    )


def read_docs(file: str, sidecar: str | None) -> dict[str, Any]:
    """Runs nothing of the module."""
    try:
        with open(file, "rb") as source:
            tree = ast.parse(source.read())
    except (SyntaxError, ValueError) as error:
        message = getattr(error, "msg", str(error))
        return {"syntaxError": {"message": message, "line": getattr(error, "lineno", None) or 1}}
    written = sections_in(tree) if sidecar is None else {}
    beside, sidecar_error = parsed(sidecar or "")
    beside = beside if isinstance(beside, dict) else {}
    sections = {name: {"text": "", "line": 1, **written.get(name, {})} for name in SECTIONS}
    sections["DOCUMENTATION"].update(sidecar_error)
    for name in ("DOCUMENTATION", "RETURN"):
        value, error_in_text = parsed(sections[name]["text"])
        sections[name].update(with_fragments(beside.get(name, value), file, name), **error_in_text)
    if beside.get("EXAMPLES"):
        sections["EXAMPLES"]["text"] = str(beside["EXAMPLES"])
    return {"sections": sections, "onlyDocs": holds_only_docs(tree)}


def line_in(file: str, frames: Iterable[tuple[FrameType, int]]) -> int:
    """`frames` start with the innermost. A collection's file is imported through a link."""
    name = os.path.basename(file)
    return next((line for frame, line in frames if frame.f_code.co_filename.endswith(f"/{name}")), 1)


class Called(BaseException):
    """Stops a module at `AnsibleModule()`, before it has done any work."""


def forget_imports(before: set[str]) -> None:
    """Modules add to the specs that their module_utils hold, so each needs those anew."""
    for name in set(sys.modules) - before:
        if name.startswith(("ansible_collections.", "ansible.module_utils.")):
            del sys.modules[name]
            parent, _, child = name.rpartition(".")
            getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)


def read_spec(file: str, name: str | None, last: bool) -> dict[str, Any]:
    """Runs the module as far as `AnsibleModule()`. With `last`, this process ends there."""

    def stop(_self: Any, *args: Any, **keywords: Any) -> None:
        arguments = {**{POSITIONAL[index]: value for index, value in enumerate(args)}, **keywords}
        spec = arguments.get("argument_spec")
        if arguments.get("add_file_common_args") and isinstance(spec, Mapping):
            arguments["argument_spec"] = {**basic.FILE_COMMON_ARGUMENTS, **spec}
        call = {"arguments": extracted(arguments), "line": line_in(file, traceback.walk_stack(sys._getframe()))}
        if last:
            Channel.current.send(result=call)
            os._exit(0)
        raise Called(call)

    basic.AnsibleModule.__init__ = stop
    basic._load_params = dict
    before = set(sys.modules)
    try:
        if name is None:
            runpy.run_path(file, run_name="__main__")
        else:
            runpy.run_module(name, run_name="__main__", alter_sys=True)
    except Called as called:
        return dict(called.args[0])
    except BaseException as error:
        cause = f"it exits ({error.code})" if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}"
        return {"importError": cause, "line": line_in(file, reversed(list(traceback.walk_tb(error.__traceback__))))}
    finally:
        forget_imports(before)
    return {"line": 1}
