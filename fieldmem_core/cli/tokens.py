"""`fieldmem token`: who may reach `fieldmem serve`."""

import re
import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from fieldmem_core import InputError
from fieldmem_core.cli.app import AsJson, app
from fieldmem_core.cli.output import emit, one_line
from fieldmem_core.values import checks
from fieldmem_core.values.tokens import Token

Names = list[str] | None

_DURATION = re.compile(r"([0-9]{1,5}) ?([sSmhHdDwW])")  # not M, which may mean months
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

commands = typer.Typer(rich_markup_mode=None, help="Create, list and revoke the tokens of `fieldmem serve`.")
app.add_typer(commands, name="token")


@commands.command()
def create(
    context: typer.Context,
    space: Annotated[Names, typer.Option(help="A space that it opens. May be repeated.")] = None,
    prefix: Annotated[
        Names, typer.Option(help="It opens each space that starts so, such as acme/. May be repeated.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="It opens every space.")] = False,
    shared: Annotated[Names, typer.Option(help="A further space, only to read. May be repeated.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It changes nothing.")] = False,
    expires: Annotated[
        str | None, typer.Option(help="After so long, such as 90s, 15m, 12h or 30d, or at an ISO 8601 time.")
    ] = None,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: AsJson = False,
) -> None:
    """Make a token, and print it this once."""
    from fieldmem_core.api.serving import tokens_of

    if not (space or prefix or every):
        raise typer.BadParameter("say what the token opens, with --space, --prefix or --all")
    if every and (space or prefix):
        raise typer.BadParameter("--all opens every space, so it does not go with --space or --prefix")
    for each in prefix or ():
        checks.name(each, "The prefix")  # an unset shell variable must not open everything
        if each[-1].isalnum():
            _warn(f"The prefix {each!r} also opens {each + '2'!r}. Did you mean {each + '/'!r}?")
    for each in (*(space or ()), *(prefix or ()), *(shared or ())):
        if "*" in each or "," in each:
            _warn(f"{each!r} is taken as it is written. For several spaces, repeat --space or use --prefix.")
    with context.obj.open(create=True) as memory:
        token, secret = tokens_of(memory).create(
            spaces=space or (),
            prefixes=[""] if every else prefix or (),
            shared=shared or (),
            read_only=read_only,
            expires=None if expires is None else _expiry(expires, memory.settings.timezone),
            label=label,
        )
    if sys.stdout.isatty() and not as_json:  # a script gets the token alone
        typer.echo(f"{_line(token)}\nKeep this token now. It cannot be shown again:")
    emit({**vars(token), "token": secret}, secret, as_json)


@commands.command("list")
def listing(context: typer.Context, as_json: AsJson = False) -> None:
    """List the tokens by their ids, with what each opens."""
    from fieldmem_core.api.serving import tokens_of

    with context.obj.open() as memory:
        tokens = tokens_of(memory).listing()
    emit(tokens, "\n".join(map(_line, tokens)) or "No tokens.", as_json)


@commands.command()
def revoke(
    context: typer.Context, id: Annotated[str, typer.Argument(help="Its id, or the token itself.")]
) -> None:
    """End a token, at once and in every worker."""
    from fieldmem_core.api.serving import tokens_of

    with context.obj.open() as memory:
        typer.echo(f"Revoked {tokens_of(memory).revoke(id)}.")


def _warn(message: str) -> None:
    typer.echo(one_line(f"warning: {message}"), err=True)


def _expiry(given: str, timezone: str) -> datetime:
    if found := _DURATION.fullmatch(given.strip()):
        return datetime.now(UTC) + timedelta(**{_UNITS[found[2].lower()]: int(found[1])})
    try:
        return checks.to_datetime(checks.moment(given, "--expires", ZoneInfo(timezone)))
    except InputError as error:
        raise InputError(
            f"--expires must be a duration, such as 90s, 15m, 12h or 30d, or an ISO 8601 time; not {given!r}."
        ) from error


def _line(token: Token) -> str:
    scope = [
        *map(repr, token.spaces),
        *(f"all in {each!r}" if each else "all spaces" for each in token.prefixes),
    ]
    parts = [f"{'reads' if token.read_only else 'reads and writes'} {', '.join(scope)}"]
    if token.shared:
        parts.append(f"reads {', '.join(map(repr, token.shared))}")
    if token.expires:
        verb = "expired" if token.expires <= datetime.now(UTC) else "expires"
        parts.append(f"{verb} {token.expires:%Y-%m-%d %H:%M} UTC")
    if token.label:
        parts.append(token.label)
    return one_line(f"{token.id} {'; '.join(parts)}")
