"""Which files to read, of a path that may be a folder or an archive."""

import os
import re
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import archives, dispatch, json_file, source
from fieldmem_core.exchange.formats.apps import slack
from fieldmem_core.exchange.formats.archives import Opener
from fieldmem_core.exchange.formats.dispatch import Entry, Format
from fieldmem_core.exchange.formats.reading import Reading, UnknownShapeError

_SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".zip": "zip",
}
# Large exports of ChatGPT and Claude come in numbered parts, such as conversations-001.json.
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json", re.IGNORECASE)
_NAMED_IN_A_WARNING = 5


@dataclass(frozen=True)
class File:
    name: PurePosixPath
    open: Opener
    format: Format
    is_one_of_many: bool
    people: Mapping[str, str]
    """See `Reading`."""

    def entries(self, encoding: str | None, reading: Reading) -> Generator[Entry, None, None]:
        reading.name = self.name
        reading.people = self.people
        with self.naming(), self.open() as stream:
            yield from dispatch.entries(stream, self.format, encoding, reading)

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Where the path that was imported does not say which file is at fault."""
        try:
            with archives.naming_damage():
                yield
        except InputError as error:
            raise error.within(self.name) if self.is_one_of_many else error from None


@dataclass(frozen=True)
class Chosen:
    files: list[File]
    left_out: Counter[str]
    warnings: list[str]


class _ByShape(NamedTuple):
    of_an_app: list[File]
    others: list[File]
    unknown: dict[PurePosixPath, InputError]
    damaged: list[File]


def choose(
    path: Path, format: Format | None, encoding: str | None, keys: Mapping[str, str], held: ExitStack
) -> Chosen:
    """Of a program's export, only the files with its messages; of any other folder, all that can be read."""
    name = PurePosixPath(path.resolve().as_posix())
    if path.is_dir():
        listed = list(_in_folder(path, held))
    elif name.name.lower().endswith((".tgz", ".tar.gz", ".tar", ".zip.gz")):
        raise InputError("Of archives, only a zip is read. Unpack this one, and import the folder.")
    elif (format or _format_of(name)) == "zip":
        listed, format = list(archives.in_zip(held.enter_context(path.open("rb")), held)), None
    else:
        return Chosen([_file(name, partial(_open, path), format, is_one_of_many=False)], Counter(), [])
    listed = [
        each for each in listed if not any(part.startswith((".", "__MACOSX")) for part in each[0].parts)
    ]
    files = [_file(*each, format, is_one_of_many=True) for each in listed if _format_of(each[0])]
    of_an_app, others, unknown, damaged = _by_shape(files, encoding, keys)
    wanted = of_an_app or [*damaged, *others]  # reading a damaged one says what is wrong with it
    if not wanted:
        nothing = InputError("It holds no conversations.json, and no other file to import.")
        raise next(iter(unknown.values()), nothing)
    passed_over = {"Files of an unknown shape": list(unknown)}
    if of_an_app:  # which has files of settings and the like beside it, but none of those is JSON Lines
        passed_over = {
            "Logs of an unknown shape": [name for name in unknown if _format_of(name) == "jsonl"],
            "Files that cannot be read": [file.name for file in damaged],
            "Beside an export, files of notes or records": [file.name for file in others],
        }
    warnings = [_passed_over(kind, names) for kind, names in passed_over.items() if names]
    people = _people(files, encoding)
    left_out = +Counter({"other files": len(listed) - len(wanted)})
    return Chosen([replace(file, people=people) for file in wanted], left_out, warnings)


def _in_folder(path: Path, held: ExitStack) -> Iterator[tuple[PurePosixPath, Opener]]:
    """No link is followed. Names start with the folder's own, which may be that of a channel."""

    def fail(error: OSError) -> None:
        raise error

    top = path.resolve().name.lstrip(".")
    for folder, folders, names in os.walk(path, onerror=fail):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        for file in (Path(folder, each) for each in sorted(names)):
            name = PurePosixPath(top, file.relative_to(path).as_posix())
            if file.is_symlink() or not file.is_file():
                continue
            if file.suffix.lower() != ".zip":
                yield name, partial(_open, file)
                continue
            try:
                yield from (
                    (name / inner, opener)
                    for inner, opener in archives.in_zip(held.enter_context(_open(file)), held)
                )
            except InputError as error:
                raise error.within(name) from None


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _format_of(name: PurePosixPath) -> Format | None:
    return _SUFFIXES.get(PurePosixPath(name.name.lower().removesuffix(".gz")).suffix)


def _file(name: PurePosixPath, opener: Opener, format: Format | None, *, is_one_of_many: bool) -> File:
    if name.suffix.lower() == ".gz":
        opener = partial(archives.gunzipped, opener)
    return File(name, opener, format or _format_of(name) or "jsonl", is_one_of_many, {})


def _passed_over(kind: str, names: Sequence[PurePosixPath]) -> str:
    listed = ", ".join(map(str, names[:_NAMED_IN_A_WARNING]))
    return f"{kind} were left out, {len(names):,} in all: {listed}. Import each by itself, if you want it."


def _by_shape(files: Sequence[File], encoding: str | None, keys: Mapping[str, str]) -> _ByShape:
    """By the first entry of each."""
    found = _ByShape([], [], {}, [])
    for file in files:
        reading = Reading(keys=keys)
        kind = found.others
        try:
            with closing(file.entries(encoding, reading)) as entries:
                next(entries, None)
        except UnknownShapeError as error:
            found.unknown[file.name] = error
            continue
        except InputError:
            kind = found.damaged
        (found.of_an_app if reading.app or _CONVERSATIONS.fullmatch(file.name.name) else kind).append(file)
    return found


def _people(files: Sequence[File], encoding: str | None) -> dict[str, str]:
    """Slack's messages give ids, and its users.json the names."""
    names = {file.name for file in files}
    people = {}
    for file in files:
        if file.name.name == "users.json" and file.name.with_name("channels.json") in names:
            with file.naming(), file.open() as stream:
                for _, user in json_file.read(source.pieces(stream, encoding)):
                    people[str(user.get("id"))] = slack.name_of(user) or str(user.get("id"))
    return people
