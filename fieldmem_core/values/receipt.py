"""What a model was shown, as a value that travels from the start of a turn to its end."""

import json
from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass
from typing import NamedTuple, Self

from fieldmem_core.errors import InputError
from fieldmem_core.values import checks

_VERSION = 1


class Room(NamedTuple):
    """The tokens that a prompt had for earlier turns, and for their summary."""

    turns: int
    summary: int


@dataclass(frozen=True)
class Receipt:
    """What a prompt or a context showed. It holds ids and no text.

    Pass it to `commit`, `put`, `add_episode` or `feedback`, in any process. `a | b` is the receipt of both.
    """

    space: str
    """The space that it was made for."""
    _: KW_ONLY
    shown: tuple[str, ...] = ()
    """The ids of that space's memories, best first."""
    used: tuple[str, ...] = ()
    """Those of them that were likely enough to have mattered."""
    private: bool = False
    """Something private was shown, of this space or another."""
    _relied_on: tuple[str, ...] = ()
    _room: Room | None = None
    _insert: str | None = None
    """What a growing prompt added in this turn, as references. See `conversation/inserts`."""
    _follows: int | None = None
    """The turn before this one, if the thread had all of the history. Then `commit` needs none of that."""
    _asked: tuple[str, int] | None = None
    """The digest of its question, and the thread's last turn before it. Feedback finds the reply by these."""

    def __or__(self, other: "Receipt") -> "Receipt":
        checked_receipt(other, self.space)
        return Receipt(
            self.space,
            shown=_distinct((*self.shown, *other.shown)),
            used=_distinct((*self.used, *other.used)),
            private=self.private or other.private,
            _relied_on=_distinct((*self._relied_on, *other._relied_on)),
            _room=other._room or self._room,
            _insert=other._insert or self._insert,
            _follows=other._follows or self._follows,
            _asked=self._asked or other._asked,
        )

    def to_json(self) -> str:
        """For a queue, a checkpoint or another worker."""
        return json.dumps({"version": _VERSION, **asdict(self)}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `to_json` wrote.

        Raises:
            InputError: It is no receipt, or one of a newer fieldmem.
        """
        try:
            values = json.loads(text)
            if values["version"] != _VERSION:
                raise InputError(f"This receipt has version {values['version']!r:.20}, not {_VERSION}.")
            room = values["_room"]
            insert = values.get("_insert")
            follows = values.get("_follows")
            asked = values.get("_asked")
            return cls(
                checks.name(values["space"], "A receipt's space"),
                shown=checks.names(values["shown"], "An id in a receipt"),
                used=checks.names(values["used"], "An id in a receipt"),
                private=checks.flag(values["private"], "A receipt's private"),
                _relied_on=checks.names(values["_relied_on"], "An id in a receipt"),
                _room=room and Room(*(checks.whole(size, "A receipt's room", 0) for size in room)),
                _insert=insert and checks.text(insert, "A receipt's insert"),
                _follows=follows and checks.whole(follows, "A receipt's turn", 1),
                _asked=asked
                and (bytes.fromhex(asked[0]).hex(), checks.whole(asked[1], "A receipt's turn", 0)),
            )
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"This is not a receipt's JSON: {error!r:.200}.") from error


def checked_receipt(receipt: object, space: str) -> Receipt | None:
    """Ids are unique only within a space, so another space's receipt would name the wrong memories."""
    if receipt is None:
        return None
    if not isinstance(receipt, Receipt):
        raise InputError(f"receipt must be a Receipt, not {type(receipt).__name__}.")
    if receipt.space != space:
        raise InputError(f"This receipt is of the space {receipt.space!r}, not of {space!r}.")
    return receipt


def _distinct(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))
