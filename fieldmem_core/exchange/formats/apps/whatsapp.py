"""A chat that WhatsApp has exported as text, on Android or iOS."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import chain, islice

from fieldmem_core.exchange.formats import source
from fieldmem_core.exchange.formats.plain import Paragraph
from fieldmem_core.exchange.formats.reading import NO_TEXT, NOTICE, Reading

NAME = "WhatsApp"

_TOP_LINES = 40  # a group's chat may open with many notices
_MARK = "\u200e"  # iOS puts it before all that nobody typed
_INVISIBLE = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\u2068\u2069"))
_STAMP = re.compile(
    r"[\u200e\u200f]?\[?(?P<day>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?,?\s(?P<time>\d\d?[:.]\d\d(?:[:.]\d\d)?)"
    r"(?:\s?(?P<half>[ap])\.?\s?m\.?)?(?:\]\s|\s[-–]\s)",
    re.IGNORECASE,
)
# A notice may hold a colon too, but then within quotes: Uma changed the subject to "Plan: beans".
_SPEAKER = re.compile(r'([^:"“„«\n]{1,60}):(?:\s|$)')
_ATTACHMENT = re.compile(r"<[^<>]{3,40}>|null|\S+\.\w{2,4} \([^()]{5,30}\)")  # in any language
_DELETED = re.compile(r"(?:This message was deleted|You deleted this message)\.?")
_EDITED = re.compile(r"\u200e<[^<>]{3,40}>$|<This message was edited>$")


def fits(lines: source.Lines) -> bool:
    """By a file's first lines. A diary may have such times too, but nobody speaks in it."""
    stamps = (_STAMP.match(line.strip()) for _, line in islice(lines, _TOP_LINES))
    first = next(stamps, None)
    return bool(first) and any(
        _SPEAKER.match(each.string, each.end()) for each in chain([first], stamps) if each
    )


def read(lines: source.Lines, reading: Reading) -> source.Objects:
    """The thread is named after its first message, which a later export or another file name leaves alone."""
    reading.app = NAME
    thread = ""
    for number, whole in _messages(lines):
        stamp = _STAMP.match(whole)
        assert stamp is not None
        speaker = _SPEAKER.match(whole, stamp.end())
        text = whole[speaker.end() :] if speaker else ""
        first_line, _, caption = text.partition("\n")
        if not speaker or _DELETED.fullmatch(text):
            reading.skip(NOTICE)
            continue
        if first_line.startswith(_MARK) or _ATTACHMENT.fullmatch(first_line):
            text = caption
        if not (text := _EDITED.sub("", text).translate(_INVISIBLE).strip()):
            reading.skip(NO_TEXT if not first_line.endswith(".") else NOTICE)
            continue
        at = f"{stamp['day']} {stamp['time'].replace('.', ':')}" + (
            f" {stamp['half']}m" if stamp["half"] else ""
        )
        name = speaker[1].translate(_INVISIBLE).lstrip("~").strip()
        thread = (
            thread
            or f"whatsapp-{blake2b(f'{at} {name}'.encode(errors='replace'), digest_size=4).hexdigest()}"
        )
        yield number, {"text": text, "speaker": name, "at": at, "thread": thread}


def _messages(lines: source.Lines) -> Iterator[source.Line]:
    """Each with its further lines."""
    message = Paragraph()
    for number, line in lines:
        if _STAMP.match(line.strip()):
            yield from ((first, each["text"]) for first, each in message.take())
            message.add(number, line.lstrip())
        elif message.lines:  # or it is a blank line before the first
            message.add(number, line)
    yield from ((first, each["text"]) for first, each in message.take())
