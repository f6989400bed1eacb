"""Groups of arguments that several public calls share."""

from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypedDict

from fieldmem_core.values import checks
from fieldmem_core.values.records import Layer, Record


class Item(TypedDict, total=False):
    """A memory to store: the arguments of `Space.add`."""

    text: str
    id: str | None
    role: str | None
    speaker: str | None
    thread: str | None
    at: checks.When | None
    metadata: Mapping[str, Any] | None
    layer: Layer
    ttl: timedelta | float | None
    verified: bool
    importance: float | None
    private: bool
    supersedes: str | Collection[str] | None


ITEM_KEYS = tuple(Item.__annotations__)


class Filters(TypedDict, total=False):
    """Which memories may answer. Each name may be one value or a list of them."""

    role: str | Collection[str] | None
    speaker: str | Collection[str] | None
    thread: str | Collection[str] | None
    layer: Layer | Collection[Layer] | None
    since: checks.When | None
    """From this time on."""
    until: checks.When | None
    """Before this time."""
    metadata: Mapping[str, Any] | None
    """Each of these keys has exactly this value."""
    as_of: checks.When | None
    """Only what had been said by then, so that what was superseded later still stands."""
    deep: bool
    """Take archived and expired memories too."""


class Reference(NamedTuple):
    """A memory that a caller named."""

    space: str
    id: str
    private: bool = False
    """Known only if it was named by a hit."""


def listed(given: object, what: str, most: int) -> list[Any]:
    """Read "hits or ids": any number of them, one alone, or None."""
    if given is None:
        return []
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return checks.items([given] if is_one else given, what, "hits or ids", most)


def references(given: object, what: str, home: str, most: int = checks.MAX_BATCH) -> list[Reference]:
    """The memories that "hits or ids" name. A bare id is one of the `home` space."""
    return [
        Reference(each.space, each.id, each.private)
        if isinstance(each, Record)
        else Reference(home, checks.name(each, f"An id in {what}"))
        for each in listed(given, what, most)
    ]


def shared_spaces(shared: object, home: str) -> tuple[str, ...]:
    """The further spaces that a call names, each once."""
    return tuple(name for name in dict.fromkeys(checks.names(shared, "shared")) if name != home)
