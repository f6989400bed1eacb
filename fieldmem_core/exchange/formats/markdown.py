"""Markdown: a memory for each paragraph, list or block of code, led by the headings above it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import yaml

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns, source
from fieldmem_core.exchange.formats.plain import Paragraph
from fieldmem_core.exchange.formats.reading import UnknownShapeError

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")  # makes a heading of the line above it
_RULE = re.compile(r"[-*_ ]{3,}")  # a horizontal line
_BULLET = re.compile(r"[-*+](?:\s|$)")
_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")  # opens a block of code
_DAY = re.compile(r"\d{4}-\d\d-\d\d\b")  # at the start of a heading, as in a diary
_YAML_KEY = re.compile(r"\s*[\w-]+( \w+)?:")

_FRONT_MATTER_MARK = "---"  # the line before it and the line after it
_MAX_FRONT_MATTER_LINES = 200


class _Block(NamedTuple):
    """A heading, or a paragraph, list or block of code."""

    line: int
    text: str
    level: int = 0
    """From 1 to 6 for a heading, and 0 for anything else."""


def read(parts: source.Lines, *, by_item: bool = False) -> source.Objects:
    """An object for each block. A heading with nothing under it is a memory of its own.

    With `by_item`, so is each outermost item of a list.
    """
    defaults, lines = _split_front_matter(source.lines(parts))
    headings: list[_Block] = []  # those that the present block stands under, outermost first
    empty_heading: _Block | None = None  # the last heading, as long as nothing has followed it
    for block in _blocks(lines, by_item):
        if not block.level:
            yield block.line, _item(defaults, headings, block.text)
            empty_heading = None
            continue
        if empty_heading and block.level <= empty_heading.level:
            yield empty_heading.line, _item(defaults, headings, "")
        headings = [heading for heading in headings if heading.level < block.level]
        headings.append(block)
        empty_heading = block
    if empty_heading:
        yield empty_heading.line, _item(defaults, headings, "")


def _item(defaults: source.JsonObject, headings: Sequence[_Block], text: str) -> source.JsonObject:
    """The text, led by its headings. The innermost heading that opens with a date gives it its date."""
    item = dict(defaults)
    for heading in headings:
        if day := _DAY.match(heading.text):
            item["at"] = day[0]
    path = " > ".join(heading.text for heading in headings)
    item["text"] = f"{path}\n{text}".strip()
    return item


def _blocks(lines: source.Lines, by_item: bool) -> Iterator[_Block]:
    paragraph = Paragraph()
    fence = ""  # the marks that opened the present block of code, if there is one

    def end_paragraph(level: int = 0) -> Iterator[_Block]:
        for first_line, item in paragraph.take():
            yield _Block(first_line, item["text"], level)

    for number, line in lines:
        stripped = line.strip()
        if fence:
            paragraph.add(number, line)
            if stripped.startswith(fence) and not stripped.strip(fence[0]):
                fence = ""
            continue
        if heading := _HEADING.fullmatch(line.rstrip()):
            yield from end_paragraph()
            yield _Block(number, heading[2], level=len(heading[1]))
        elif len(paragraph.lines) == 1 and _UNDERLINE.fullmatch(stripped):
            yield from end_paragraph(level=1 if stripped[0] == "=" else 2)
        elif not stripped or _RULE.fullmatch(stripped):
            yield from end_paragraph()
        elif by_item and (bullet := _BULLET.match(line)):
            yield from end_paragraph()
            paragraph.add(number, line[bullet.end() :])
        else:
            paragraph.add(number, line)
            if opening := _FENCE.fullmatch(stripped):
                fence = opening[1] or opening[2]
    yield from end_paragraph()


def _split_front_matter(lines: source.Lines) -> tuple[source.JsonObject, source.Lines]:
    """The date and the metadata that hold for every memory of the file, and the remaining lines."""
    top = _take_top(lines)
    values = _parse_front_matter(top)
    if values is None:
        return {}, chain(top, lines)
    date_keys = [key for key in values if columns.meaning(key) == "at"]
    date = values.pop(date_keys[0]) if date_keys else None
    _refuse_a_template(str(date))
    return {"at": date, "metadata": values}, lines


def _take_top(lines: source.Lines) -> list[source.Line]:
    """Take the first line that is not blank and, if it may open front matter, those up to the closing one."""
    not_blank = ((number, text) for number, text in lines if text.strip())
    top = list(islice(not_blank, 1))
    if not top:
        return []
    first_line, first_text = top[0]
    if first_text.strip() != _FRONT_MATTER_MARK:
        return top
    size = 0
    for number, text in islice(lines, _MAX_FRONT_MATTER_LINES):
        top.append((number, text))
        size += len(text)
        source.check_size(size, first_line)
        if text.strip() == _FRONT_MATTER_MARK:
            break
    return top


def _parse_front_matter(top: Sequence[source.Line]) -> source.JsonObject | None:
    """The keys and values in these lines, or None if they are ordinary text, perhaps under a rule."""
    texts = [text for _, text in top]
    written = "".join(texts[1:-1])
    if not _YAML_KEY.match(written) or texts[-1].strip() != _FRONT_MATTER_MARK:
        return None
    first_line, _ = top[0]
    try:
        # Aliases can make a few lines stand for gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(written)):
            raise InputError(f"Line {first_line}: the front matter has a YAML alias; write its value out.")
        values = yaml.load(written, yaml.BaseLoader)  # strings only: dates are read as everywhere else
    except yaml.YAMLError as error:
        _refuse_a_template(written)
        cause = getattr(error, "problem", "it holds a control character")
        raise InputError(f"Line {first_line}: the front matter is not YAML: {cause}.") from error
    except RecursionError as error:
        raise source.too_deep(first_line) from error
    return values if isinstance(values, dict) else None


def _refuse_a_template(front_matter: str) -> None:
    """A folder of notes often has some, which are then passed over."""
    if "{{" in front_matter or "<%" in front_matter:
        raise UnknownShapeError("Line 1: it is a template, whose front matter is still to be filled in.")
