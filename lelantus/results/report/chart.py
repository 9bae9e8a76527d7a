"""A figure that can be drawn at any size, in any colours, as SVG or PNG."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lelantus.errors import UserError
from lelantus.study.files import drafting
from tracker.sources.base import DataKind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH_IN, PRINT_DPI = 8.0, 300
FORMATS = ("svg", "png")
STAMPS = {
    "simulated": "Simulated data",
    "mouse": "Mouse pointer, not gaze",
    "replay": "Replayed gaze",
}
SERIES = ("#3d63dd", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a6fdf", "#8c8c3a")
"""After Okabe and Ito's colours, which colour-blind readers can tell apart."""
_FONTS = ("Inter", "Segoe UI", "Arial", "DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")
_drawing = threading.Lock()
"""Matplotlib's settings and fonts belong to the whole process."""


@dataclass(frozen=True)
class Ink:
    surface: str = "#ffffff"
    text: str = "#1b2130"
    muted: str = "#606a80"
    grid: str = "#e9ecf3"
    accent: str = SERIES[0]


@dataclass(frozen=True)
class Chart:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    kind: DataKind
    draw: Callable[["Figure", Ink], None]
    """Holds its data, so any thread may call it."""
    height_in: float = 3.0

    def render(
        self, format: str, ink: Ink | None = None, size_in: tuple[float, float] | None = None, dpi: float = 0
    ) -> bytes:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        ink, data = ink or Ink(), io.BytesIO()
        # A script that no installed font has shows as boxes in a PNG. An SVG leaves it to the viewer.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from")
        with _drawing, rc_context(_style(ink)):
            figure = Figure(size_in or (WIDTH_IN, self.height_in), layout="constrained")
            self.draw(figure, ink)
            if stamp := STAMPS.get(self.kind):
                figure.suptitle(stamp, x=0.995, ha="right", size=8.5, color="#c26a00", weight="bold")
            metadata = {"Title": ". ".join(filter(None, [short(self.title, 200), stamp]))}
            metadata |= {"Date": None} if format == "svg" else {}  # type: ignore[dict-item]
            figure.savefig(data, format=format, dpi=dpi or PRINT_DPI, metadata=metadata)
        return data.getvalue()

    def save(self, path: Path | str) -> None:
        path = Path(path)
        if (format := path.suffix[1:].lower()) not in FORMATS:
            raise UserError(f"A figure is saved as SVG or PNG. End the name of {path} in .svg or .png.")
        with drafting(path) as draft:
            draft.write_bytes(self.render(format))


def short(text: object, most: int = 28) -> str:
    """One line, without the control characters that SVG cannot hold."""
    line = " ".join("".join(each if each.isprintable() else " " for each in str(text)).split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def rows_height_in(count: int, row_in: float = 0.3) -> float:
    return max(2.0, 1.1 + row_in * count)


def name_rows(axes: "Axes", names: Sequence[object]) -> None:
    """The first at the top. Of too many to read, only some are named."""
    step = 1 + int(len(names) * 0.16 / max(axes.figure.bbox.height / axes.figure.dpi - 0.9, 0.2))
    axes.set_yticks(range(0, len(names), step), [short(name) for name in names[::step]])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False, axis="y")


def _style(ink: Ink) -> Any:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return {
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "lelantus",
        "font.family": [*(font for font in _FONTS if font in installed), "sans-serif"],
        "font.size": 9.5,
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.grid": True,
        "axes.axisbelow": True,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "legend.handlelength": 1.0,
        "legend.columnspacing": 1.3,
        "legend.handletextpad": 0.5,
        "grid.color": ink.grid,
        "axes.edgecolor": ink.muted,
        "axes.linewidth": 0.5,
        **dict.fromkeys(["figure.facecolor", "axes.facecolor", "savefig.facecolor"], ink.surface),
        **dict.fromkeys(["text.color", "ytick.labelcolor"], ink.text),
        **dict.fromkeys(["axes.labelcolor", "xtick.labelcolor"], ink.muted),
        **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 0),
        **{f"axes.spines.{side}": False for side in ("top", "right", "bottom")},
    }
