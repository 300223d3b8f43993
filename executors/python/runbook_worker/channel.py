"""One conversation with runbook, in lines of JSON. While a request is served, runbook answers questions about it."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable, Mapping
from typing import IO, Any

from ansible.errors import AnsibleError


class Channel:
    # Each process has one, which Ansible's plugins reach through the objects that we hand them.
    current: Channel

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader = reader
        self.writer = writer
        Channel.current = self

    def send(self, **message: Any) -> None:
        self.writer.write(json.dumps(message).encode() + b"\n")
        self.writer.flush()

    def receive(self) -> dict[str, Any]:
        line = self.reader.readline()
        if not line:
            raise SystemExit(0)
        message: dict[str, Any] = json.loads(line)
        return message

    def serve_one(self, handlers: Mapping[str, Callable[..., Any]]) -> None:
        request = self.receive()
        try:
            self.send(result=handlers[request["method"]](**request["params"]))
        except Exception as error:
            self.send(error=str(error) or type(error).__name__, traceback=traceback.format_exc())


def ask(question: str, *args: Any) -> Any:
    Channel.current.send(question=question, args=args)
    answer = Channel.current.receive()
    if "error" in answer:
        raise AnsibleError(answer["error"])
    return answer.get("result")


def tell(kind: str, text: str) -> None:
    Channel.current.send(note=kind, text=text)
