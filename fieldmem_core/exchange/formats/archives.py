"""Zip and gzip files, and the limits that keep a small one from swelling. Nothing is extracted."""

import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from fieldmem_core.errors import InputError

Opener = Callable[[], IO[bytes]]

MOST_SWELLING = 200  # times its packed size. Chats swell about ten times
MOST_FILES = 1_000_000
_HARMLESS = 20_000_000  # bytes, to which any archive may swell
# zipfile raises RuntimeError for a file that needs a password, and NotImplementedError for a new compression.
_UNREADABLE = (
    zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError,
)  # fmt: skip


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise InputError(f"The zip cannot be read: {error}.") from error


def in_zip(stream: IO[bytes], held: ExitStack) -> Iterator[tuple[PurePosixPath, Opener]]:
    """Its files, and those of the zips in it. They can be opened as long as `held` lasts."""
    packed = stream.seek(0, io.SEEK_END)
    size = count = 0

    def files(
        stream: IO[bytes], folder: PurePosixPath, is_inner: bool
    ) -> Iterator[tuple[PurePosixPath, Opener]]:
        nonlocal size, count
        archive = held.enter_context(zipfile.ZipFile(stream))
        # zipfile gives no more of a file than its header says.
        size += sum(each.file_size for each in archive.infolist())
        count += len(archive.infolist())
        _check_swelling(size, packed)
        if count > MOST_FILES:
            raise InputError(f"The zip holds more than {MOST_FILES:,} files, the limit.", code="too_large")
        for each in sorted(archive.infolist(), key=lambda each: each.filename):
            name = folder / each.filename.replace("\\", "/").lstrip("/")
            if name.suffix.lower() != ".zip":
                yield from () if each.is_dir() else [(name, partial(archive.open, each))]
            elif is_inner:
                raise InputError(
                    f"{name} is a zip in a zip in a zip. Unpack the outer one.", code="too_large"
                )
            else:  # a zip is read out of order, which a packed stream is far too slow for
                copy = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - `held` closes it
                shutil.copyfileobj(archive.open(each), copy)
                yield from files(copy, name, is_inner=True)

    with naming_damage():
        yield from files(stream, PurePosixPath(), is_inner=False)


def gunzipped(open_packed: Opener) -> IO[bytes]:
    return io.BufferedReader(_Gunzipped(open_packed()))


class _Gunzipped(io.RawIOBase):
    """A gzip file does not say how large it gets, so that is checked on the way."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed = packed
        self._plain = gzip.GzipFile(fileobj=packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        _check_swelling(self._plain.tell(), self._packed.tell())
        return self._plain.readinto(buffer)

    def close(self) -> None:
        self._packed.close()
        super().close()


def _check_swelling(size: int, packed: int) -> None:
    if size > max(_HARMLESS, MOST_SWELLING * packed):
        raise InputError(
            f"The archive swells to more than {MOST_SWELLING} times its size, the limit. "
            "If you trust it, unpack it.",
            code="too_large",
        )
