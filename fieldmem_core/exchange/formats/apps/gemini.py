"""An activity of Gemini, from Google's Takeout as JSON: a prompt with its reply."""

import re
from html.parser import HTMLParser

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    NOTICE,
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Gemini"

_PROMPTED = "Prompted "
_OPENS_A_LINE = ("p", "br", "li", "tr", "pre", "div", "blockquote", "h1", "h2", "h3", "h4")


def fits(value: JsonObject, reading: Reading) -> bool:
    return "title" in value and "time" in value and bool(re.search("Gemini|Bard", str(value.get("header"))))


def read(value: JsonObject, reading: Reading) -> Found:
    title = chats.text_of(value["title"])
    replies = [chats.text_of(each.get("html")) for each in chats.objects(value, "safeHtmlItem")]
    if not replies and not title.startswith(_PROMPTED):  # such as "Gave feedback"
        return reading.skip(NOTICE)
    # Takeout does not say which conversation an activity belongs to.
    said = {"user": title.removeprefix(_PROMPTED), "assistant": "\n".join(map(_text_of, replies))}
    found = (
        chats.said(text, reading, role=role, at=value["time"], thread="gemini") for role, text in said.items()
    )
    return Found([item for each in found for item in each.items])


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.parts.append("\n" if tag in _OPENS_A_LINE else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def _text_of(html: str) -> str:
    parser = _Text()
    parser.feed(html.replace("<![", "&lt;!["))  # the parser asserts that it knows each such section
    parser.close()
    return "\n".join(filter(None, map(str.rstrip, "".join(parser.parts).split("\n"))))
