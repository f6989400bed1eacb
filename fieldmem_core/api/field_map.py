"""The map of a space, and its picture."""

import os
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fieldmem_core.errors import InputError, MissingExtraError
from fieldmem_core.inspection.map import Contents
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.records import Hit, Point

if TYPE_CHECKING:  # matplotlib is optional, and slow to import
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BACKGROUND = "#0b1018"
_TEXT = "#e6ebf2"
_DIM_TEXT = "#8d9bb0"
_TEAL = "#4fd1c5"  # the standing field
_AMBER = "#ffb454"  # what the question lights

_MAP_INCHES = 7.5  # the map is a square of this side
_WIDTH_WITH_HITS = 12  # inches; the hits are listed to the right of the map
_DOTS_PER_INCH = 130
_CAPTION_HEIGHT = 0.04  # as a share of the picture's

# The glow around the points. Lengths are in the map's units, in which the points lie from 0 to 1.
_LIMITS = (-0.05, 1.05)  # of both axes
_GLOW_CELLS = 160  # along each side of the grid on which it is computed
_GLOW_RADIUS = 0.035  # of each point's Gaussian
_GLOW_GAIN = 1.6  # how soon it saturates
_CROWD_EXPONENT = 0.7  # 0 would show the sum of nearby points, and 1 about their mean
_LOWEST_CONTOUR = 0.1
_CONTOUR_STEP = 0.12

# The list of hits. Places are shares of the picture's height.
_LIST_TOP = 0.93
_LIST_ROW_HEIGHT = 0.085
_LIST_COLUMNS = 50  # characters in a line
_LIST_CHARACTERS = 400  # of an excerpt, which is more than its two lines can show

# Stored text is never read as markup.
_PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "va": "top"}


class FieldMap:
    """A space's memories laid out by meaning, with the field at each. Get one from `Space.map`."""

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
        """Draw the map to a file, with the question's hits listed beside it.

        Args:
            path: The file to write. Its suffix, `.png` or `.svg`, chooses the format. Its folder must exist,
                and a file of that name is replaced.

        Raises:
            InputError: The suffix is neither of those, or the file cannot be written.
            MissingExtraError: matplotlib, which comes with the `ui` extra, is not installed.
        """
        file = checks.path(path)
        if file.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"A map is saved as .png or .svg, not as {file.name!r}.")
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise MissingExtraError.of("ui") from error

        width = _WIDTH_WITH_HITS if self.hits else _MAP_INCHES
        figure = Figure(figsize=(width, _MAP_INCHES), facecolor=_BACKGROUND)
        axes = figure.add_axes((0, _CAPTION_HEIGHT, _MAP_INCHES / width, 1 - _CAPTION_HEIGHT))
        _draw_field(axes, self.points)
        _draw_ranks(axes, self.points, self.hits)
        _draw_caption(figure, self)
        _draw_hit_list(figure, self.hits)
        try:
            figure.savefig(file, dpi=_DOTS_PER_INCH, facecolor=_BACKGROUND)
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def _draw_field(axes: "Axes", points: Sequence[Point]) -> None:
    """A dot and a glow for each memory: teal for the standing field, and amber for the question's light."""
    axes.set(xlim=_LIMITS, ylim=_LIMITS)
    axes.set_axis_off()
    if not points:
        return
    x = np.array([point.x for point in points])
    y = np.array([point.y for point in points])
    amplitude = np.array([point.amplitude for point in points])
    light = np.array([point.light for point in points], float)

    # The square root lets a faint standing field show.
    _draw_glow(axes, x, y, np.sqrt(amplitude.clip(0)), _TEAL, alpha=0.055)
    _draw_glow(axes, x, y, light, _AMBER, alpha=0.1)

    strength = np.tanh(4 * amplitude)  # from 0 to 1; a stronger memory's dot is larger and more opaque
    axes.scatter(x, y, s=5 + 14 * strength, c=_TEAL, alpha=0.35 + 0.65 * strength, linewidths=0)
    axes.scatter(x, y, s=50 * light, c=_AMBER, linewidths=0)


def _draw_glow(axes: "Axes", x: Floats, y: Floats, values: Floats, colour: str, alpha: float) -> None:
    """Blur the values at the points into a surface, and draw it as translucent layers, one for a contour."""
    cells = np.linspace(*_LIMITS, _GLOW_CELLS)
    # A Gaussian is the product of one along each axis, so a product of matrices sums all of them.
    across = np.exp(-(((cells[:, None] - x) / _GLOW_RADIUS) ** 2) / 2)
    down = np.exp(-(((cells[:, None] - y) / _GLOW_RADIUS) ** 2) / 2)
    total = (_GLOW_GAIN * (down * values)) @ across.T
    # Divided by the crowd, so that a dense topic does not outshine a strong memory.
    crowd = (down * (values > 0)) @ across.T
    height = -np.expm1(-total / (1 + crowd) ** _CROWD_EXPONENT)  # from 0 to 1

    above_all = 2
    for level in np.arange(_LOWEST_CONTOUR, height.max(), _CONTOUR_STEP):
        axes.contourf(cells, cells, height, [level, above_all], colors=[colour], alpha=alpha)


def _draw_ranks(axes: "Axes", points: Sequence[Point], hits: Sequence[Hit]) -> None:
    """A numbered badge on each hit's point. The best is drawn last, so that it lies on top."""
    by_id = {(point.space, point.id): point for point in points}
    badge = {"boxstyle": "circle,pad=0.25", "facecolor": _AMBER, "edgecolor": _BACKGROUND}
    for rank, hit in reversed(list(enumerate(hits, 1))):
        point = by_id[hit.space, hit.id]
        axes.text(
            point.x, point.y, str(rank), color=_BACKGROUND, size=8, ha="center", va="center", bbox=badge
        )


def _draw_caption(figure: "Figure", chart: FieldMap) -> None:
    caption = f"{len(chart.points):,} of {chart.total:,} memories, by meaning. Teal: the standing field."
    if chart.hits:
        caption += " Amber: what the question lights."
    figure.text(0.02, _CAPTION_HEIGHT, caption, color=_DIM_TEXT, **_PLAIN_TEXT)


def _draw_hit_list(figure: "Figure", hits: Sequence[Hit]) -> None:
    for row, hit in enumerate(hits):
        excerpt = hit.excerpt[:_LIST_CHARACTERS]
        printable = "".join(character if character.isprintable() else " " for character in excerpt)
        wrapped = textwrap.fill(printable, _LIST_COLUMNS, max_lines=2, placeholder=" …")
        top = _LIST_TOP - _LIST_ROW_HEIGHT * row
        figure.text(0.65, top, str(row + 1), color=_AMBER, weight="bold", ha="right", **_PLAIN_TEXT)
        figure.text(0.66, top, wrapped, color=_TEXT, **_PLAIN_TEXT)
