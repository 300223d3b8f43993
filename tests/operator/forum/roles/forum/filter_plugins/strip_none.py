from typing import Any, Callable


def strip_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: strip_none(item) for key, item in value.items() if item is not None}
    return value


class FilterModule:
    def filters(self) -> dict[str, Callable[[Any], Any]]:
        return {"strip_none": strip_none}
