"""Starts the worker, which runs under the interpreter of the user's ansible-core and imports it."""

from __future__ import annotations

import gc
import os
import shutil
import signal
import sys
import tempfile


def main() -> None:
    # Plugins print, and the programs that they start read. Neither may touch the protocol.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder = tempfile.mkdtemp(prefix="runbook-")
    try:
        # Ansible reads this once, as it is imported.
        os.environ["ANSIBLE_LOCAL_TEMP"] = folder
        # Imports leave little to collect.
        gc.disable()
        from runbook_worker.server import serve

        gc.freeze()
        gc.enable()
        del os.environ["ANSIBLE_LOCAL_TEMP"], sys.path[0]
        serve(reader, writer, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    # Tearing down all that Ansible has loaded would only delay the end of the run.
    os._exit(0)


main()
