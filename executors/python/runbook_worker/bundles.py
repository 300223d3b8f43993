"""Packs a module with its module_utils and their bytecode, and keeps the result on disk."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import importlib
import importlib.util
import io
import json
import marshal
import os
import re
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import ansible
from ansible import constants
from ansible.plugins.loader import module_utils_loader
from ansible.release import __version__

from .project import loader

# Bytecode with these flags is used without a look at its source, whose time changes as it is unpacked.
UNCHECKED_BYTECODE = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def stamp(path: str) -> list[int] | None:
    try:
        stats = os.stat(path)
    except OSError:
        return None
    return [stats.st_ino, stats.st_size, stats.st_mtime_ns]


def module_utils_folders() -> list[str]:
    return [folder for folder in module_utils_loader._get_paths(subdirs=False) if os.path.isdir(folder)]


def places_of(member: str) -> list[str]:
    """Each file that a member of a bundle may have come from, or would now."""
    parts = member.split("/")
    if parts[:2] == ["ansible", "module_utils"]:
        own = os.path.join(os.path.dirname(ansible.__file__), "module_utils")
        return [os.path.join(folder, *parts[2:]) for folder in [*module_utils_folders(), own]]
    if parts[0] == "ansible_collections" and len(parts) > 3:
        with contextlib.suppress(ImportError):
            collection = importlib.import_module(".".join(parts[:3]))
            return [os.path.join(folder, *parts[3:]) for folder in collection.__path__]
    return []


def sources_of(path: str, members: list[str]) -> dict[str, list[int] | None]:
    return {place: stamp(place) for place in [path, *(each for member in members for each in places_of(member))]}


def ansible_payload(name: str, path: str) -> bytes:
    from ansible.executor.module_common import modify_module
    from ansible.template import Templar

    built = modify_module(
        module_name=name,
        module_path=path,
        module_args={},
        templar=Templar(loader=loader),
        task_vars={"ansible_python_interpreter": sys.executable},
        module_compression="ZIP_STORED",
    )
    payload: bytes = getattr(built, "b_module_data", None) or built[0]
    return payload


def build(name: str, path: str) -> tuple[dict[str, Any], bytes] | None:
    payload = ansible_payload(name, path)
    archive = re.search(rb"UEsDB[A-Za-z0-9+/=]+", payload)
    main = re.search(rb"""(?:mod_name|module_fqn)=['"](ansible[\w.-]+)""", payload)
    if not archive or not main:
        return None
    source = zipfile.ZipFile(io.BytesIO(base64.b64decode(archive[0])))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for member in source.namelist():
            text = source.read(member)
            packed.writestr(member, text)
            with contextlib.suppress(SyntaxError):
                code = marshal.dumps(compile(text, member, "exec", dont_inherit=True))
                folder, file = os.path.split(member)
                cached = f"{folder}/__pycache__/{file[:-3]}.{sys.implementation.cache_tag}.pyc"
                packed.writestr(cached, UNCHECKED_BYTECODE + code)
    return {"main": main[1].decode(), "members": source.namelist()}, output.getvalue()


def save(path: Path, content: bytes) -> None:
    """Another run may be reading it."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    os.replace(file.name, path)


def usable_cache(wanted: str) -> Path:
    with contextlib.suppress(OSError):
        os.makedirs(wanted, mode=0o700, exist_ok=True)
    return Path(wanted if os.access(wanted, os.W_OK) else constants.DEFAULT_LOCAL_TMP)


def bundle(name: str, path: str, cache: str) -> dict[str, Any] | None:
    """Gives `None` for a module that is not built on `ansible.module_utils`."""
    # With the project's folders, so that two projects do not keep replacing each other's bundle.
    identity = [sys.version, ansible.__file__, __version__, name, path, module_utils_folders()]
    key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    index = usable_cache(cache) / f"{key[:32]}.json"
    archive = index.with_suffix(".zip")
    try:
        known = json.loads(index.read_bytes())
        is_current = known["sources"] == sources_of(path, known["members"]) and known["archive"] == stamp(str(archive))
    except (OSError, ValueError, KeyError):
        is_current = False
    if not is_current:
        built = build(name, path)
        if not built:
            return None
        known, content = built
        save(archive, content)
        known.update(sources=sources_of(path, known["members"]), archive=stamp(str(archive)))
        save(index, json.dumps(known).encode())
    return {
        "file": str(archive),
        "main": known["main"],
        "hasTracebacks": any(member.endswith("/_traceback.py") for member in known["members"]),
        # What Ansible tells every module, apart from what depends on the task.
        "arguments": {
            "_ansible_version": __version__,
            "_ansible_syslog_facility": constants.DEFAULT_SYSLOG_FACILITY,
            "_ansible_selinux_special_fs": list(constants.DEFAULT_SELINUX_SPECIAL_FS),
        },
    }
