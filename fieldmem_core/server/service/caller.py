"""Which spaces a request may reach. The routes get a `Space` in no other way."""

from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus

from fieldmem_core import FieldMemory, Space
from fieldmem_core.server.service.errors import Refused
from fieldmem_core.values.tokens import Token


@dataclass(frozen=True)
class Caller:
    """Only names are compared, so a refusal does not tell whether a space exists."""

    memory: FieldMemory
    token: Token

    def to_read(self, space: str, further: Iterable[str] = ()) -> Space:
        """`further` are the other spaces that the request names."""
        for name in (space, *further):
            if not self.token.may_read(name):
                raise _forbidden(f"This token does not open the space {name!r}.")
        return self.memory.space(space)

    def to_write(self, space: str, further: Iterable[str] = ()) -> Space:
        opened = self.to_read(space, further)
        if not self.token.may_write(space):
            raise _forbidden(f"This token may only read the space {space!r}.")
        return opened


def _forbidden(message: str) -> Refused:
    return Refused(HTTPStatus.FORBIDDEN, "forbidden", message)
