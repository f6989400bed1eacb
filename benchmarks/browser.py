"""The inspector in a real browser. The tests use this too."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

from fieldmem_core import FieldMemory
from fieldmem_core.server.inspector.server import Inspector

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = [f"--disable-{name}" for name in ("background-networking", "component-update", "sync", "quic")]


def chromium_program() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    program = chromium_program()
    if program is None:
        raise SystemExit("This needs Chromium on the PATH.")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=_OFFLINE)) as browser,
    ):
        yield browser


@contextmanager
def serving(memory: FieldMemory, space: str | None = None) -> Iterator[str]:
    """Yields the inspector's address, with its token."""
    inspector = Inspector(memory, 0, space)
    thread = threading.Thread(target=inspector.run)
    thread.start()
    try:
        yield inspector.url
    finally:
        inspector.stop()
        thread.join()
