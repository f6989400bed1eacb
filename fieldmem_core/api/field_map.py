"""The map of a space, and its picture."""

import os
import textwrap
from typing import Any

import numpy as np

from fieldmem_core.errors import InputError, MissingExtraError
from fieldmem_core.inspection.map import Contents
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats

_NIGHT, _INK, _DIM, _STANDING, _LIT = "#0b1018", "#e6ebf2", "#8d9bb0", "#4fd1c5", "#ffb454"
_CELLS, _BLUR = 160, 0.035


class FieldMap:
    """Get one from `Space.map`."""

    def __init__(self, contents: Contents) -> None:
        self.points = contents.points
        """The memories said by then; of a large space, a sample and all that the question lights."""
        self.hits = contents.hits
        """What a recall of the question gives."""
        self.total = contents.total
        """How many memories the points stand for."""

    def __repr__(self) -> str:
        return f"FieldMap({len(self.points)} points, {len(self.hits)} hits)"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Draw it as a PNG or an SVG, by the file's suffix."""
        file = checks.path(path)
        if file.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"A map is saved as .png or .svg, not as {file.name!r}.")
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise MissingExtraError.of("ui") from error
        figure = Figure(figsize=(12 if self.hits else 7.5, 7.5), facecolor=_NIGHT)
        _draw_field(figure.add_axes((0, 0.04, 0.625 if self.hits else 1, 0.96)), self)
        _draw_words(figure, self)
        try:
            figure.savefig(file, dpi=130, facecolor=_NIGHT)
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def _draw_field(axes: Any, chart: FieldMap) -> None:
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    axes.set_axis_off()
    x, y, amplitude, light = (
        np.array([(p.x, p.y, p.amplitude, p.light) for p in chart.points]).reshape(-1, 4).T
    )
    cells = np.linspace(-0.05, 1.05, _CELLS)
    across, down = (np.exp(-(((cells[:, None] - axis) / _BLUR) ** 2) / 2) for axis in (x, y))

    def surface(values: Floats) -> Floats:
        # Divided by the crowd, so that a dense topic does not outshine a strong memory.
        height: Floats = -np.expm1(
            -1.6 * (down * values) @ across.T / (1 + (down * (values > 0)) @ across.T) ** 0.7
        )
        return height

    for values, colour, alpha in ((np.sqrt(amplitude.clip(0)), _STANDING, 0.055), (light, _LIT, 0.1)):
        height = surface(values)
        for level in np.arange(0.1, height.max(), 0.12):
            axes.contourf(cells, cells, height, [level, 2], colors=[colour], alpha=alpha)
    strength = np.tanh(4 * amplitude)
    if chart.points:
        axes.scatter(x, y, 5 + 14 * strength, _STANDING, alpha=0.35 + 0.65 * strength, linewidths=0)
        axes.scatter(x, y, 50 * light, _LIT, linewidths=0)
    places = {(point.space, point.id): (point.x, point.y) for point in chart.points}
    for rank, hit in reversed(list(enumerate(chart.hits, 1))):
        badge = {"boxstyle": "circle,pad=0.25", "facecolor": _LIT, "edgecolor": _NIGHT}
        axes.text(
            *places[hit.space, hit.id], rank, color=_NIGHT, size=8, ha="center", va="center", bbox=badge
        )


def _draw_words(figure: Any, chart: FieldMap) -> None:
    plain = {"parse_math": False, "usetex": False, "va": "top"}  # stored text is never markup
    key = f"{len(chart.points):,} of {chart.total:,} memories, by meaning. Teal: the standing field."
    figure.text(0.02, 0.04, key + " Amber: what the question lights." * bool(chart.hits), color=_DIM, **plain)
    for rank, hit in enumerate(chart.hits):
        printable = "".join(each if each.isprintable() else " " for each in hit.excerpt[:400])
        top = 0.93 - 0.085 * rank
        figure.text(0.65, top, rank + 1, color=_LIT, weight="bold", ha="right", **plain)
        figure.text(
            0.66, top, textwrap.fill(printable, 50, max_lines=2, placeholder=" …"), color=_INK, **plain
        )
