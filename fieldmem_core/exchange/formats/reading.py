"""What the readers of one file share, and what they give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from fieldmem_core.errors import InputError

Item = dict[str, Any]
"""One memory under the keys of `Space.add`. Its values come from the file and have not been checked."""

# Why something is left out.
NOTICE = "notices"
NO_TEXT = "attachments and empty messages"
MACHINERY = "system messages, tool calls and thinking"
OLD_BRANCH = "edited or regenerated messages"


class UnknownShapeError(InputError):
    """Well formed, but nothing that we can read memories from."""


class Found(NamedTuple):
    """The memories of one object. Their dates are still as they were written."""

    items: list[Item]
    is_conversation: bool = False
    account: str | None = None
    """Whose they are, in a file that may hold several people's."""
    as_first_released: Sequence[Item] = ()
    """The same items as the first release read them, by whose ids a store may have them already."""


@dataclass
class Reading:
    name: PurePosixPath = field(default_factory=PurePosixPath)
    """The file's path."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The file's names for keys of `add`, as the caller has given them."""
    people: Mapping[str, str] = field(default_factory=dict)
    """Names by id, where an export lists them in a file of their own."""
    masks_credentials: bool = True
    left_out: Counter[str] = field(default_factory=Counter)
    app: str | None = None
    """The program whose export this has turned out to be."""
    thread: str | None = None
    """That of a log which names it only once."""

    def skip(self, why: str, count: int = 1) -> Found:
        if count:
            self.left_out[why] += count
        return Found([])
