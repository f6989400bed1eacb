"""How long the inspector takes to open a huge space in Chromium, against one of 1,000 memories."""

import argparse
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.browser import chromium, serving
from benchmarks.harness import print_table
from benchmarks.performance.scale import stores
from benchmarks.performance.timing import figures

_TWO_FRAMES = (
    "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
)


def _open(browser: Browser, folder: Path) -> tuple[float, float]:
    """The seconds to the first view, which has statements and the map, and until all has been loaded."""
    with stores.opened(folder) as memory, serving(memory, stores.name(0)) as url, browser.new_page() as page:
        start = time.perf_counter()
        page.goto(url)
        page.locator("main:has(.statement):has(#time)").wait_for()
        page.evaluate(_TWO_FRAMES)  # by which the map is drawn
        first_view = time.perf_counter() - start
        page.locator("main:has(#chart[aria-busy=false]):not(:has(#first-look))").wait_for()
        return first_view, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help=f"a multiple of {stores.SEED:,}")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    folders = {stores.ORDINARY_SPACE: stores.ordinary(), arguments.memories: stores.huge(arguments.memories)}
    times: dict[int, list[tuple[float, float]]] = {size: [] for size in folders}
    with chromium() as browser:
        _open(browser, folders[stores.ORDINARY_SPACE])  # what a process does only once counts for neither
        for _ in range(arguments.rounds):
            for size, folder in folders.items():
                times[size].append(_open(browser, folder))

    medians = {size: [median(column) for column in zip(*each, strict=True)] for size, each in times.items()}
    usual, _ = medians[stores.ORDINARY_SPACE]
    rows = [[f"{size:,}", *figures(first, first / usual, whole)] for size, (first, whole) in medians.items()]
    print(f"Opening a space that the server has not loaded: median of {arguments.rounds}.\n")
    print_table(["memories", "first view, s", "/ the smaller", "all loaded, s"], rows)


if __name__ == "__main__":
    main()
