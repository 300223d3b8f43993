"""Renders each template of a JSON list on its own, and gives None for one that fails."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[Any]:
        return [self.render(template) for template in json.loads(Path(terms[0]).read_text())]

    def render(self, template: str) -> Any:
        try:
            result = self._templar.template(template)
        except Exception:
            return None
        # A template that fails while its constants are worked out comes back as it is.
        return None if result == template else result
