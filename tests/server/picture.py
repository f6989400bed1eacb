"""Run it to renew docs/inspector.png, which is the first view of `fieldmem ui --demo`."""

import tempfile

from benchmarks.browser import chromium, serving
from fieldmem_core import FieldMemory
from fieldmem_core.cli import sample
from tests.helpers import ROOT

_DRAWING_MS = 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, database=None, chroma=None) as memory:
        sample.fill(memory)
        with serving(memory) as url, chromium() as browser:
            page = browser.new_page(viewport={"width": 1440, "height": 860})
            page.goto(url)
            page.locator("main:has(.statement):has(#time)").wait_for()
            page.wait_for_timeout(_DRAWING_MS)
            page.screenshot(path=ROOT / "docs" / "inspector.png")


if __name__ == "__main__":
    main()
