"""Build hook: a wheel carries `resources/` and `models/` inside the package."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads both from the checkout; a copy would go stale.
        if version != "editable":
            build_data["force_include"] |= {name: f"deprisk_desktop/{name}" for name in ("resources", "models")}
