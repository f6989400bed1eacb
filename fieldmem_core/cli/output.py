"""What the command line prints. Stored text is printed as text, never as markup or terminal codes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo

import typer

from fieldmem_core import Erasure, Hit, Verdict
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.plain import serialise

# Control characters, and those that change the direction of writing.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_SHOWN = 200  # characters of a text that is to be forgotten
_REASONS = {
    "asked": "asked for",
    "copy": "a merged duplicate",
    "derived": "made from what goes",
    "used": "it used what goes",
    "quotes": "it quotes what goes",
    "unsearchable": "it cannot be searched for quotes",
}
_STATUS_WIDTH = len("inconclusive")  # the longest status


def one_line(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would act on."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def emit(value: object, text: str, as_json: bool) -> None:
    """Print a command's result: `value` as JSON if that was asked for, and otherwise `text`."""
    if as_json:
        typer.echo(serialise(value, indent=2))
    else:
        typer.echo(text)


def hit_lines(hits: Sequence[Hit], zone: tzinfo) -> str:
    """Two lines for each hit: its rank, date and text, and then its id and why it was found."""
    lines = []
    for rank, hit in enumerate(hits, 1):
        author = hit.speaker or hit.role
        said = f"{author}: {hit.excerpt}" if author else hit.excerpt
        day = hit.at.astimezone(zone).date()
        detail = one_line(f"[{hit.id}] {hit.why}")
        lines.append(f"{rank:>2}. {day}  {one_line(said)}")
        lines.append(typer.style(f"    {detail}", dim=True))
    return "\n".join(lines) or "Nothing found."


def verdict_lines(verdicts: Sequence[Verdict]) -> str:
    """Two lines for each verdict: its status and text, and then its id and the evidence."""
    indent = " " * _STATUS_WIDTH
    lines = []
    for verdict in verdicts:
        evidence = f"{verdict.kind}, {verdict.at.date()}, {verdict.calls} replays. {verdict.reason}"
        detail = one_line(f"[{verdict.id}] {evidence}")
        lines.append(f"{verdict.status.ljust(_STATUS_WIDTH)}  {one_line(verdict.text)}")
        lines.append(typer.style(f"{indent}  {detail}", dim=True))
    return "\n".join(lines) or "No candidates."


def erasure_lines(erasures: Sequence[Erasure], space: str) -> str:
    """Two lines for each: what happens to what and why, and then the words that go."""
    lines = []
    for each in erasures:
        name = f" [{each.id}]" if each.id else ""
        place = "" if each.space == space else f" in the space {each.space}"
        action = "Delete" if each.action == "delete" else "Cut from"
        lines.append(one_line(f"{action} {each.kind}{name}{place}: {_REASONS[each.why]}"))
        if each.text:
            lines.append(typer.style(f"    {one_line(shorten(each.text, _SHOWN))}", dim=True))
    return "\n".join(lines)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal. Call it with how much is done, and of how much."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:  # some versions of a disabled bar still print an empty line
        yield lambda done, total: None
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
