"""Values as they travel to and from runbook: JSON, with a tag for what JSON loses. See executors/python/wire.ts."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ansible import template

TAG = "\0"
LARGEST_EXACT = 2**53

# From 2.19, text is data unless it is marked, and `omit` is part of the language.
MARKS_TEMPLATES = hasattr(template, "trust_as_template")

if MARKS_TEMPLATES:
    as_template: Callable[[str], str] = template.trust_as_template
    is_template: Callable[[str], bool] = template.is_trusted_as_template
    as_data: Callable[[str], str] = str
else:
    # Up to 2.18 any text is a template, unless it is marked.
    from ansible.utils.unsafe_proxy import wrap_var

    as_template = str
    as_data = wrap_var

    def is_template(text: str) -> bool:
        return not hasattr(text, "__UNSAFE__")


DECODERS: dict[str, Callable[[Any], Any]] = {
    "template": as_template,
    "float": float,
    "int": int,
    "tuple": lambda items: tuple(decode(items)),
    "dict": lambda pairs: dict(decode(pairs)),
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "timedelta": lambda microseconds: datetime.timedelta(microseconds=microseconds),
}


def decode(value: Any) -> Any:
    if isinstance(value, str):
        return as_data(value) if "{" in value else value
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if TAG in value:
        kind, content = value[TAG]
        return DECODERS[kind](content)
    return {key: decode(item) for key, item in value.items()}


def tagged(kind: str, content: Any) -> dict[str, Any]:
    return {TAG: [kind, content]}


def text_of(value: Any) -> str:
    return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else str(value)


def encode(value: Any, as_written: bool = False) -> Any:
    """With `as_written`, an author's templates stay templates and vault values stay encrypted."""
    if value is None or isinstance(value, bool):
        return value
    if hasattr(type(value), "__ENCRYPTED__") or type(value).__name__ == "EncryptedString":
        return tagged("vault", text_of(value._ciphertext)) if as_written else str(value)
    if isinstance(value, (str, bytes)):
        is_authors = as_written and isinstance(value, str) and is_template(value)
        return tagged("template", value) if is_authors else text_of(value)
    if isinstance(value, int):
        return value if abs(value) < LARGEST_EXACT else tagged("int", str(value))
    if isinstance(value, float):
        return value if math.isfinite(value) and not value.is_integer() else tagged("float", repr(float(value)))
    if isinstance(value, Mapping):
        pairs = [(key, encode(item, as_written)) for key, item in value.items()]
        if all(isinstance(key, str) and key != TAG and not key.isdigit() for key, _ in pairs):
            return dict(pairs)
        return tagged("dict", [[encode(key), item] for key, item in pairs])
    if isinstance(value, Iterable):
        items = [encode(item, as_written) for item in value]
        return tagged("tuple", items) if isinstance(value, tuple) else items
    if isinstance(value, datetime.date):
        return tagged("datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat())
    if isinstance(value, datetime.timedelta):
        return tagged("timedelta", value // datetime.timedelta(microseconds=1))
    return str(value)
