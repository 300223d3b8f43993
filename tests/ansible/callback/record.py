"""Prints one JSON line for each finished task and loop item, and one for the recap, for tests/ansible/run.ts."""

import json
from collections.abc import Iterable, Mapping

from ansible.plugins.callback import CallbackBase

PARTS = ("task", "host", "result")


def plain(value):
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return list(value) if isinstance(value, Iterable) else str(value)


def recorder(status, is_item):
    def record(self, result, ignore_errors=False):
        # ansible-core 2.19 made these three public.
        task, host, values = (getattr(result, name if hasattr(result, name) else "_" + name) for name in PARTS)
        line = {
            "name": task.get_name(),
            "module": task.action.split(".")[-1],
            "host": host.get_name(),
            "isItem": is_item,
            "status": "changed" if status == "ok" and result.is_changed() else status,
            "result": values,
        }
        print("RECORD " + json.dumps(line, default=plain), flush=True)

    return record


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "record"

    v2_runner_on_ok = recorder("ok", False)
    v2_runner_on_failed = recorder("failed", False)
    v2_runner_on_skipped = recorder("skipped", False)
    v2_runner_on_unreachable = recorder("unreachable", False)
    v2_runner_item_on_ok = recorder("ok", True)
    v2_runner_item_on_failed = recorder("failed", True)
    v2_runner_item_on_skipped = recorder("skipped", True)

    def v2_playbook_on_stats(self, stats) -> None:
        recap = {host: stats.summarize(host) for host in stats.processed}
        for counts in recap.values():
            counts["failed"] = counts.pop("failures")
        print("RECAP " + json.dumps(recap), flush=True)
