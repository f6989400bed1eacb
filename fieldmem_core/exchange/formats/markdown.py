"""Markdown: a memory for each paragraph, list or block of code, led by the headings above it."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from typing import Any

import yaml

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns as keys
from fieldmem_core.exchange.formats import source
from fieldmem_core.exchange.formats.plain import Paragraph

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r"[-*_ ]{3,}")
_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\b")
_MAX_FRONT = 200  # lines


def read(parts: source.Lines) -> source.Objects:
    front, lines = _front_matter(dropwhile(lambda each: not each[1].strip(), source.lines(parts)))
    path: list[tuple[int, str]] = []
    bare = 0  # the line of a heading that has nothing under it yet

    def item(*text: str) -> dict[str, Any]:
        titles = [title for _, title in path]
        days = [day[0] for title in titles if (day := _DAY.match(title))]
        dated = {"at": days[-1]} if days else {}
        return {**front, **dated, "text": "\n".join([" > ".join(titles), *text]).strip()}

    for number, level, text in _blocks(lines):
        if not level:
            yield number, item(text)
        else:
            if bare and level <= path[-1][0]:
                yield bare, item()
            path = [*(each for each in path if each[0] < level), (level, text)]
        bare = number if level else 0
    if bare:
        yield bare, item()


def _blocks(lines: source.Lines) -> Iterator[tuple[int, int, str]]:
    """Each with its line, and its level if it is a heading."""
    paragraph, fence = Paragraph(), ""

    def ended(level: int = 0) -> list[tuple[int, int, str]]:
        return [(number, level, item["text"]) for number, item in paragraph.take()]

    for number, line in lines:
        bare = line.strip()
        if fence:
            paragraph.add(number, line)
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif heading := _HEADING.fullmatch(line.rstrip()):
            yield from ended()
            yield number, len(heading[1]), heading[2]
        elif len(paragraph.lines) == 1 and _UNDERLINE.fullmatch(bare):
            yield from ended(1 if bare[0] == "=" else 2)
        elif not bare or _RULE.fullmatch(bare):
            yield from ended()
        else:
            paragraph.add(number, line)
            fence = (opening[1] or opening[2]) if (opening := _FENCE.fullmatch(bare)) else ""
    yield from ended()


def _front_matter(lines: source.Lines) -> tuple[dict[str, Any], source.Lines]:
    """What holds for every memory of the file, and the remaining lines."""
    top = list(islice(lines, 1))
    if not top or top[0][1].strip() != "---":
        return {}, chain(top, lines)
    start, size = top[0][0], 0
    for each in islice(lines, _MAX_FRONT):
        top.append(each)
        source.check_size(size := size + len(each[1]), start)
        if each[1].strip() == "---":
            break
    written = "".join(line for _, line in top[1:-1])
    if top[-1][1].strip() != "---" or not re.match(r"\s*[\w-]+( \w+)?:", written):
        return {}, chain(top, lines)  # a rule, not front matter
    try:
        # Aliases can make a few lines stand for gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(written)):
            raise InputError(f"Line {start}: the front matter has a YAML alias; write its value out.")
        values = yaml.load(written, yaml.BaseLoader)  # strings only: dates are read as everywhere else
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", "it holds a control character")
        raise InputError(f"Line {start}: the front matter is not YAML: {cause}.") from error
    except RecursionError as error:
        raise source.too_deep(start) from error
    if not isinstance(values, dict):
        return {}, chain(top, lines)
    when = next((key for key in values if keys.meaning(key) == "at"), None)
    return {"at": values.pop(when, None), "metadata": values}, lines
