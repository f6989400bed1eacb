"""What the command line prints. Stored text is printed as text, never as markup or terminal codes."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo

import typer

from fieldmem_core import Hit, Verdict
from fieldmem_core.values.plain import to_plain

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def emit(value: object, text: str, as_json: bool) -> None:
    typer.echo(json.dumps(value, default=to_plain, indent=2) if as_json else text)


def hit_lines(hits: Sequence[Hit], zone: tzinfo) -> str:
    lines = []
    for rank, hit in enumerate(hits, 1):
        author = hit.speaker or hit.role
        said = f"{author}: {hit.excerpt}" if author else hit.excerpt
        lines.append(f"{rank:>2}. {hit.at.astimezone(zone).date()}  {one_line(said)}")
        lines.append(typer.style(f"    {one_line(f'[{hit.id}] {hit.why}')}", dim=True))
    return "\n".join(lines) or "Nothing found."


def verdict_lines(verdicts: Sequence[Verdict]) -> str:
    lines = []
    for each in verdicts:
        lines.append(f"{each.status:<12}  {one_line(each.text)}")
        evidence = f"[{each.id}] {each.kind}, {each.at.date()}, {each.calls} replays. {each.reason}"
        lines.append(typer.style(f"{'':<14}{one_line(evidence)}", dim=True))
    return "\n".join(lines) or "No candidates."


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal. Call it with how much is done, and of how much."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
