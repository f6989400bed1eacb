"""A note whose file is named after its day, as Obsidian and Logseq write them."""

import re
from datetime import date

from fieldmem_core.exchange.formats import markdown, source
from fieldmem_core.exchange.formats.reading import Reading

_DAY = re.compile(r"((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_PROPERTY = re.compile(r"\s*[\w-]+:: ")  # Logseq's


def day_of(reading: Reading) -> date | None:
    found = _DAY.match(reading.name.name)
    try:
        return date(int(found[1]), int(found[3]), int(found[4])) if found else None
    except ValueError:  # such as 2024-99-01, which only looks like one
        return None


def read(parts: source.Lines, day: date) -> source.Objects:
    """Each paragraph and each item of a list, as the user's words."""
    lines = (line for line in source.lines(parts) if not _PROPERTY.match(line[1]))
    for line, value in markdown.read(lines, by_item=True):
        yield line, {**value, "at": value.get("at") or day.isoformat(), "role": "user"}
