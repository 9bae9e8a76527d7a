"""Which results have been on the screen."""

from collections.abc import Iterable

from tracker.layouts import Layout

RESULT_ROLES = ("result", "neighbour")


class Seen:
    def __init__(self, layouts: Iterable[Layout] = ()) -> None:
        self.painted: set[str] = set()
        self.in_plain_view: set[str] = set()
        for layout in layouts:
            self.add(layout)

    def add(self, layout: Layout) -> None:
        shots = {tile.shot for pane in layout.panes for tile in pane.tiles if tile.role in RESULT_ROLES}
        self.painted |= shots
        if not shots <= self.in_plain_view:
            self.in_plain_view.update(
                tile.shot
                for tile, _, share in layout.visible_tiles()
                if share >= 0.5 and tile.role in RESULT_ROLES
            )
