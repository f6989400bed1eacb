"""Evidence recall against search latency."""

from collections.abc import Mapping
from pathlib import Path
from statistics import mean, median

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from benchmarks.peers.measure import Result

# Where a label may go, in points from its marker, with its alignment. The first free place wins.
_PLACES = [(9, 0, "left"), (0, 20, "center"), (0, -20, "center"), (0, 20, "left"), (0, -36, "left")]


def draw(results: Mapping[str, Result], own: str, path: Path) -> None:
    figure = Figure(figsize=(7.5, 4.5), dpi=150)
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.subplots_adjust(left=0.09, right=0.97, bottom=0.12, top=0.96)
    axes = figure.subplots()
    points = {name: (median(each.search), 100 * mean(each.found)) for name, each in results.items()}
    times = [time for time, _ in points.values()]
    axes.set(
        xscale="log",
        xlim=(min(times) / 3, max(times) * 3),
        ylim=(0, 100),
        xlabel="Median search time without the embedder (ms, log scale)",
        ylabel="LoCoMo evidence recall@10 (%)",
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    taken = [Bbox([pixel - 8, pixel + 8]) for pixel in axes.transData.transform(list(points.values()))]
    for name, point in points.items():
        colour = "#c2410c" if name.startswith(own) else "#334155"
        axes.scatter(*point, s=45, color=colour)
        label = axes.annotate(
            name, point, (0, 0), textcoords="offset points", va="center", color=colour, size=9
        )
        for right, up, alignment in _PLACES:
            label.set(position=(right, up), horizontalalignment=alignment)
            box = label.get_window_extent(renderer)
            if not box.count_overlaps(taken) and axes.bbox.x0 < box.x0 and box.x1 < axes.bbox.x1:
                break
        taken.append(box)
        if up:  # among near neighbours, a line says whose label it is
            end = (0, up - 6 if up > 0 else up + 6)
            line = {"arrowstyle": "-", "color": "0.6", "linewidth": 0.7}
            axes.annotate("", point, end, textcoords="offset points", arrowprops=line)
    figure.savefig(path)
