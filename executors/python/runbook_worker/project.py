"""Sets Ansible up as `ansible-playbook` would for this project."""

from __future__ import annotations

import os
import sys
from typing import Any

from ansible import context
from ansible.module_utils.common.collections import ImmutableDict
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from .channel import tell
from .wire import text_of

loader = DataLoader()


def set_flags(**flags: Any) -> None:
    context.CLIARGS = ImmutableDict(**flags)


def route_output() -> None:
    """What plugins show goes to runbook, which masks it."""
    Display.warning = lambda _self, msg, *_args, **_options: tell("warning", text_of(msg))
    Display.display = lambda _self, msg, *_args, **_options: tell("log", text_of(msg))
    # These are about Ansible's own future, and mostly about how runbook calls it.
    Display.deprecated = lambda *_args, **_options: None


def open_vault(passwords: list[dict[str, str]]) -> None:
    secrets = [(each["id"], vault.VaultSecret(each["password"].encode())) for each in passwords]
    loader.set_vault_secrets(secrets)
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))
    decrypt = vault.VaultLib.decrypt_and_get_vault_id

    def decrypt_and_tell(*args: Any, **options: Any) -> Any:
        opened = decrypt(*args, **options)
        tell("secret", text_of(opened[0]))
        return opened

    vault.VaultLib.decrypt_and_get_vault_id = decrypt_and_tell


def start(playbook_folders: list[str], module_path: list[str], passwords: list[dict[str, str]]) -> None:
    # The ssh plugin looks beside the running script for `ansible`, which types a password for it.
    sys.argv[0] = os.path.join(os.path.dirname(sys.executable), "ansible-playbook")
    route_output()
    set_flags()
    plugin_loader.init_plugin_loader()
    AnsibleCollectionConfig.playbook_paths = playbook_folders
    for folder in module_path:
        plugin_loader.module_loader.add_directory(folder)
    open_vault(passwords)


def add_folders(folders: list[str]) -> None:
    """Takes in the `library` and `*_plugins` of playbook folders and roles."""
    for folder in folders:
        plugin_loader.add_all_plugin_dirs(folder)


def set_environment(env: dict[str, str]) -> None:
    if env != os.environ:
        os.environ.clear()
        os.environ.update(env)
