"""A chat that WhatsApp has exported as text, on Android or iOS."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import chain, islice

import regex

from fieldmem_core.exchange.formats import source
from fieldmem_core.exchange.formats.plain import Paragraph
from fieldmem_core.exchange.formats.reading import NO_TEXT, NOTICE, Reading

NAME = "WhatsApp"

_TOP_LINES = 40  # a group's chat may open with many notices
_INVISIBLE = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\u2068\u2069"))
_BEFORE_NOON = "a\\.?\\s?m\\.?|오전|上午|凌晨|清晨|早上|vorm\\.|morgens"
_AFTER_NOON = "p\\.?\\s?m\\.?|오후|下午|中午|傍晚|晚上|nachm\\.|mittags|abends"
_HALF = f"{_BEFORE_NOON}|{_AFTER_NOON}"
_DAY = r"(?P<day>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?"
_TIME = (
    rf"(?:(?P<half>{_HALF})\s?|klo )?(?P<time>\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?)(?:\s?(?P<half>{_HALF}))?"
)
_STAMP = regex.compile(
    rf"[\u200e\u200f]?\[?(?:{_DAY}(?P<comma>,?)\s{_TIME}|{_TIME}(?P<comma>,)\s{_DAY})(?:\]\s|\s[-–]\s)",
    regex.IGNORECASE,
)
# A notice may hold a colon too, but then within quotes: Uma changed the subject to "Plan: beans".
_SPEAKER = re.compile(r'((?:[^:"“„«\n]|"[^:"\n]{1,30}"){1,60}):(?:\s|$)')
# In any language: "<Media omitted>", "IMG-1.jpg (file attached)", and all that iOS marks but a mention.
_ATTACHMENT = re.compile(
    r"<[^<>]{3,40}>|null|\u200e(?![@\u2068]).*"
    r"|.+\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|ogg|aac|pdf|docx?|xlsx?|vcf|zip) \([^()]{5,30}\)"
)
_DELETED = re.compile(r"(?:This message was deleted|You deleted this message)\.?")
_TAG = re.compile(r"(?:\u200e<[^<>]{3,80}>|\u200e\w+ omitted|<This message was edited>)$")
_ENOUGH_SPOKEN = 5


def fits(lines: source.Lines) -> bool:
    """By a file's first lines. A diary may have such times too, but few lines with a speaker."""
    stamps = (_STAMP.match(line.strip()) for _, line in islice(lines, _TOP_LINES))
    first = next(stamps, None)
    spoken = [
        bool(_SPEAKER.match(each.string, each.end()))
        for each in chain([first], stamps if first else ())
        if each
    ]
    return any(spoken) and sum(spoken) >= min(len(spoken) / 2, _ENOUGH_SPOKEN)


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
        if _ATTACHMENT.fullmatch(first_line):
            text = caption
        if not (text := _TAG.sub("", text).translate(_INVISIBLE).strip()):
            reading.skip(NO_TEXT if not first_line.endswith(".") else NOTICE)
            continue
        at = _written(stamp)
        name = speaker[1].translate(_INVISIBLE).lstrip("~").strip()
        thread = (
            thread
            or f"whatsapp-{blake2b(f'{at} {name}'.encode(errors='replace'), digest_size=4).hexdigest()}"
        )
        yield number, {"text": text, "speaker": name, "at": at, "thread": thread}


def _written(stamp: regex.Match[str]) -> str:
    """As `times` reads it."""
    time = stamp["time"].replace(".", ":").replace(" h ", ":")
    if half := stamp["half"]:
        time += " pm" if re.fullmatch(_AFTER_NOON, half, re.IGNORECASE) else " am"
    return f"{stamp['day'].replace(' ', '')} {time}"


def _messages(lines: source.Lines) -> Iterator[source.Line]:
    """Each with its further lines. A time that is written otherwise than the first was typed by someone."""
    message = Paragraph()
    usual = None
    for number, line in lines:
        stamp = _STAMP.match(line.strip())
        style = stamp and ("[" in stamp[0], stamp["comma"])
        usual = usual or style
        if style and style == usual:
            yield from ((first, each["text"]) for first, each in message.take())
            message.add(number, line.lstrip())
        else:
            message.add(number, line)
    yield from ((first, each["text"]) for first, each in message.take())
