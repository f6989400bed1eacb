"""A note whose file is named after its day, as Obsidian and Logseq write them."""

import re
from datetime import date

from fieldmem_core.exchange.formats import source
from fieldmem_core.exchange.formats.reading import Found, Reading

_DAY = re.compile(r"((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_PROPERTY = re.compile(r"\s+(?:id|collapsed):: ")  # Logseq's own, under an item


def day_of(reading: Reading) -> date | None:
    found = _DAY.match(reading.name.name)
    try:
        return date(int(found[1]), int(found[3]), int(found[4])) if found else None
    except ValueError:  # such as 2024-99-01, which only looks like one
        return None


def without_properties(parts: source.Lines) -> source.Lines:
    return (line for line in source.lines(parts) if not _PROPERTY.match(line[1]))


def of_the_day(found: Found, day: date) -> Found:
    """As the user's words."""
    items = [{"at": day.isoformat(), **item, "role": "user"} for item in found.items]
    return Found(items, as_first_released=found.items)
