"""What was on the screen, and where. Lengths are logical pixels, so the display's scale never enters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def overlap(self, other: "Rect") -> "Rect | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(x, y, right - x, bottom - y) if right > x and bottom > y else None

    def minus(self, other: "Rect") -> list["Rect"]:
        """What `other` leaves uncovered, as up to four rectangles."""
        hole = self.overlap(other)
        if hole is None:
            return [self]
        parts = [
            Rect(self.x, self.y, self.width, hole.y - self.y),
            Rect(self.x, hole.bottom, self.width, self.bottom - hole.bottom),
            Rect(self.x, hole.y, hole.x - self.x, hole.height),
            Rect(hole.right, hole.y, self.right - hole.right, hole.height),
        ]
        return [part for part in parts if part.width > 0 and part.height > 0]


class Tile(NamedTuple):
    """One painted picture. Its `rect` is within its pane's content, so scrolling does not change it."""

    shot: str
    rank: int
    """From 1."""
    query: int
    role: str
    rect: Rect


@dataclass(frozen=True)
class Pane:
    """An opaque part of the window, which clips its tiles. One with no tiles only covers what is below."""

    name: str
    rect: Rect
    tiles: tuple[Tile, ...] = ()
    scroll_px: float = 0
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that replay needs, such as the text shown."""

    def place(self, tile: Tile) -> Rect:
        """Where the tile is in the window, before clipping."""
        return tile.rect.moved(self.rect.x, self.rect.y - self.scroll_px)


class Placement(NamedTuple):
    """Where the window's contents lie on the tracked screen."""

    window: Rect
    screen_width: float
    screen_height: float

    def to_window(self, x: float, y: float) -> tuple[float, float]:
        """From screen fractions."""
        return x * self.screen_width - self.window.x, y * self.screen_height - self.window.y

    def to_screen(self, x_px: float, y_px: float) -> tuple[float, float]:
        """To screen fractions."""
        return (x_px + self.window.x) / self.screen_width, (y_px + self.window.y) / self.screen_height


class Hit(NamedTuple):
    tile: Tile
    x: float
    y: float
    """With x, the point as fractions of the whole picture."""


@dataclass(frozen=True)
class Layout:
    """The window as painted at `t_ms`, until the next layout. Panes go from back to front."""

    t_ms: float
    placement: Placement
    panes: tuple[Pane, ...] = ()

    def pane_at(self, x: float, y: float) -> Pane | None:
        """The front pane at a point given in screen fractions."""
        if not (0 <= x < 1 and 0 <= y < 1):
            return None
        x_px, y_px = self.placement.to_window(x, y)
        return next((pane for pane in reversed(self.panes) if pane.rect.contains(x_px, y_px)), None)

    def hit(self, x: float, y: float) -> Hit | None:
        """The picture at a point given in screen fractions."""
        pane = self.pane_at(x, y)
        if pane is None:
            return None
        x_px, y_px = self.placement.to_window(x, y)
        x_px, y_px = x_px - pane.rect.x, y_px - pane.rect.y + pane.scroll_px
        for tile in pane.tiles:
            rect = tile.rect
            if rect.contains(x_px, y_px):
                return Hit(tile, (x_px - rect.x) / rect.width, (y_px - rect.y) / rect.height)
        return None

    def visible_tiles(self) -> Iterator[tuple[Tile, Rect, float]]:
        """Each tile that can be seen, its clipped rectangle in the window, and the share of it uncovered."""
        window, screen_width, screen_height = self.placement
        screen = Rect(-window.x, -window.y, screen_width, screen_height)
        for depth, pane in enumerate(self.panes):
            clip = pane.rect.overlap(screen) if pane.tiles else None
            if clip is None:
                continue
            covers = [other.rect for other in self.panes[depth + 1 :] if other.rect.overlap(clip)]
            for tile in pane.tiles:
                clipped = pane.place(tile).overlap(clip)
                if clipped is None:
                    continue
                parts = [clipped]
                for cover in covers:
                    parts = [rest for part in parts for rest in part.minus(cover)]
                if parts:
                    area = sum(part.width * part.height for part in parts)
                    yield tile, clipped, area / (tile.rect.width * tile.rect.height)
