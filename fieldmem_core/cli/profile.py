"""`fieldmem profile`."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Annotated

import typer

from fieldmem_core import Statement
from fieldmem_core.cli.app import AsJson, SpaceName, app
from fieldmem_core.cli.arguments import warn_if_empty
from fieldmem_core.cli.output import emit, one_line
from fieldmem_core.text import markup

Ids = list[str] | None


@app.command()
def profile(
    context: typer.Context,
    space: SpaceName = "default",
    speaker: Annotated[str | None, typer.Option(help="In a group, whose profile.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="List every statement, replaced and dismissed ones too.")
    ] = False,
    pin: Annotated[Ids, typer.Option(metavar="ID", help="Always show this statement.")] = None,
    unpin: Annotated[Ids, typer.Option(metavar="ID", help="Take a pin back.")] = None,
    dismiss: Annotated[Ids, typer.Option(metavar="ID", help="Leave this statement out.")] = None,
    undo: Annotated[
        Ids, typer.Option(metavar="ID", help="Bring back one that was dismissed or replaced.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a model is told of the user with every request, and where each statement comes from."""
    with context.obj.open() as memory:
        warn_if_empty(memory, space)
        chosen = memory.space(space)
        for change, ids in (
            (chosen.pin, pin),
            (chosen.unpin, unpin),
            (chosen.dismiss, dismiss),
            (chosen.undo, undo),
        ):
            for id in ids or ():
                change(id)
        if every:
            statements = [each for each in chosen.statements(None) if speaker in (None, each.speaker)]
            emit(statements, statement_lines(statements, chosen.timezone), as_json)
        else:
            found = chosen.profile(speaker=speaker)
            emit(found, statement_lines(found.statements, chosen.timezone), as_json)


def statement_lines(statements: Sequence[Statement], zone: tzinfo) -> str:
    """Two lines for each: its date and words, and then its id, which names its source, and its standing."""
    lines = []
    for each in statements:
        said = markup.answer(each.text, each.question)
        notes = [each.kind, each.attribute]
        notes += [name for name in ("pinned", "dismissed") if getattr(each, name)]
        if each.replaced_by:
            notes.append(f"replaced by {each.replaced_by}")
        if each.speaker:
            said = f"{each.speaker}: {said}"
        lines.append(f"{each.at.astimezone(zone).date()}  {one_line(said)}")
        lines.append(typer.style(f"    [{one_line(each.id)}] {one_line(', '.join(notes))}", dim=True))
    return "\n".join(lines) or "Nothing is known yet."
