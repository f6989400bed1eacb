"""An entity or a relation, from the file of MCP's reference memory server."""

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "MCP memory server"


def fits(value: JsonObject, reading: Reading) -> bool:
    if value.get("type") == "entity":
        return {"name", "observations"} <= value.keys()
    return value.get("type") == "relation" and {"from", "to", "relationType"} <= value.keys()


def read(value: JsonObject, reading: Reading) -> Found:
    if value["type"] == "relation":
        return Found([{"text": " ".join(_words(value[key]) for key in ("from", "relationType", "to"))}])
    observations = value["observations"] or [value.get("entityType")]
    if not isinstance(observations, list):
        raise InputError("observations must be a list of strings.")
    texts = filter(None, map(chats.text_of, observations))
    return Found([{"text": f"{_words(value['name'])}: {text}"} for text in texts])


def _words(name: object) -> str:
    """The server's names have underscores for spaces."""
    return chats.text_of(name).replace("_", " ")
