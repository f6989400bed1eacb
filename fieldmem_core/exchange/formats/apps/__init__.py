"""Other programs' exports, a file for each.

One that writes objects is an `App`, and is listed in `dispatch`. `whatsapp` writes lines of its own kind.
"""

from typing import Protocol

from fieldmem_core.exchange.formats.reading import Found, Reading
from fieldmem_core.exchange.formats.source import JsonObject


class App(Protocol):
    NAME: str

    def fits(self, value: JsonObject, reading: Reading) -> bool:
        """By its shape. A long list in it may be incomplete."""

    def read(self, value: JsonObject, reading: Reading) -> Found: ...
