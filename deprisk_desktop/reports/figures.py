"""Turn a chart into pixels for the window, or into a file. One at a time, as matplotlib is not thread-safe."""

import importlib
import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import UNFIT_MARK, Run
from deprisk_desktop.domain.results import Listing, Selection
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.reports.palette import LIGHT, Palette
from deprisk_desktop.reports.tables import plain, write_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("png", "svg", "pdf", "csv")
SCREEN_DPI = 96
_DRAWING = threading.Lock()
PRINT_DPI = 300
PRINT_WIDTH = 7.0  # inches


class Mark(NamedTuple):
    """A bar or point that can be pointed at."""

    box: tuple[float, float, float, float]  # two corners, in the data's units
    text: str
    leads_to: Selection | Listing | int | None  # posts, or one post


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    table: Sequence[Sequence[object]]  # its data, with a header
    marks: Sequence[Mark]
    draw: Callable[[Axes, Palette], None]
    print_height: float = 3.6

    def of(self, run: Run | None) -> Chart:
        """With the run's mark, if it has one, in every form that the chart can take."""
        return self.marked() if run and run.unfit else self

    def marked(self) -> Chart:
        table = [(*row, UNFIT_MARK if number else "warning") for number, row in enumerate(self.table)]
        return replace(self, title=f"{self.title} ({UNFIT_MARK})", table=table)


class Picture(NamedTuple):
    pixels: np.ndarray  # RGBA
    boxes: np.ndarray  # for each mark left, top, right and bottom, in the window's units


def render(chart: Chart, palette: Palette, width: int, height: int, scale: float, font: str) -> Picture:
    with _drawn(chart, palette, (width / SCREEN_DPI, height / SCREEN_DPI), SCREEN_DPI * scale, font) as axes:
        axes.figure.canvas.draw()
        corners = np.array([mark.box for mark in chart.marks], float).reshape(-1, 2)
        points = (axes.transData.transform(corners) / scale * (1, -1) + (0, height)).reshape(-1, 2, 2)
        return Picture(np.array(axes.figure.canvas.buffer_rgba()), np.hstack([points.min(1), points.max(1)]))


def warm_up() -> None:
    importlib.import_module("scipy.special")
    render(Chart("", "", [], [], lambda *_: None), LIGHT, 100, 100, 1, "")


def save(chart: Chart, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise DepRiskError(f"A chart is saved as {', '.join(FORMATS)}. End the file's name with one of those.")
    if kind == "csv":
        write_csv(path, plain(chart.table))
        return
    with replacing(path) as partial:
        partial.write_bytes(printed(chart, kind, titled=True))


def printed(chart: Chart, kind: str, titled: bool = False) -> bytes:
    with _drawn(chart, LIGHT, (PRINT_WIDTH, chart.print_height + 0.6 * titled), PRINT_DPI, "DejaVu Sans") as axes:
        if titled:
            axes.figure.suptitle(chart.title, x=0.01, ha="left", weight="bold")
            caption = textwrap.fill(chart.caption, 120)
            axes.figure.supxlabel(caption, x=0.01, ha="left", ma="left", size="small", color=LIGHT.muted)
        axes.figure.savefig(data := io.BytesIO(), format=kind)
    return data.getvalue()


@contextmanager
def _drawn(chart: Chart, palette: Palette, inches: tuple[float, float], dpi: float, font: str) -> Iterator[Any]:
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    style: dict[Any, Any] = {
        "text.parse_math": False,  # a community's name is text, whatever dollar signs it holds
        "font.family": [font, "DejaVu Sans"] if font in get_font_names() else ["DejaVu Sans"],
        "font.size": 9,
        "pdf.fonttype": 42,
        "text.color": palette.text,
        "figure.facecolor": palette.card,
        "axes.facecolor": palette.card,
        "axes.edgecolor": palette.border,
        "axes.labelcolor": palette.muted,
        "axes.axisbelow": True,
        "grid.color": palette.border,
        "legend.frameon": False,
        "xtick.color": palette.border,
        "xtick.labelcolor": palette.muted,
        "ytick.labelcolor": palette.text,
        "ytick.major.size": 0,
        **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    }
    # A warning about a missing glyph would print a piece of the user's data.
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure(inches, dpi, layout="constrained")
        FigureCanvasAgg(figure)
        axes = figure.add_subplot()
        chart.draw(axes, palette)
        yield axes
