"""What a token of the HTTP service opens."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Token:
    """All that is known of a token. Its secret is not."""

    id: str
    label: str
    spaces: list[str]
    prefixes: list[str]
    """It opens each space whose name starts with one of these. The empty one opens all."""
    shared: list[str]
    """Further spaces that it may only read."""
    read_only: bool
    created: datetime
    expires: datetime | None

    def may_read(self, space: str) -> bool:
        return self._owns(space) or space in self.shared

    def may_write(self, space: str) -> bool:
        return self._owns(space) and not self.read_only

    def _owns(self, space: str) -> bool:
        return space in self.spaces or space.startswith(tuple(self.prefixes))
