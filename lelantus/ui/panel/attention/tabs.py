"""The tabs that show gaze on pictures: a page of results, and the table of shots."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from PySide6.QtWidgets import QLineEdit, QWidget

from lelantus.results.attention import Page
from lelantus.ui.panel.attention.canvas import GazeMap
from lelantus.ui.panel.attention.study import Studied
from lelantus.ui.panel.tables import Column, FrameTable, seconds, whole
from lelantus.ui.panel.view import PanelView
from lelantus.ui.widgets import Button, ElidedLabel, column, frame, label, row

PAGE_COLUMNS = {
    "title": Column("Query"),
    "participants": Column("People", whole, "Participants who made this query"),
    "dwell_ms": Column("Dwell", seconds, "Total time looking at its results"),
}
SHOT_COLUMNS = {
    "name": Column("Shot"),
    "visible_ms": Column("Visible", seconds, "Total time on screen"),
    "first_fixation_ms": Column(
        "First look", seconds, "Median time from appearing to the first fixation on it"
    ),
    "fixation_count": Column("Looks", whole, "Fixations on it that were long enough to count"),
    "dwell_ms": Column("Dwell", seconds, "Their total duration"),
    "revisits": Column("Revisits", whole, "Times that gaze came back to it"),
    "clicked": Column("Clicked", whole, "Trials in which it was the example of a query"),
    "submitted": Column("Submitted", whole, "Trials that ended with it in the basket"),
}
MOMENT_COLUMNS = {
    "participant": Column("Participant"),
    "title": Column("Query"),
    "looks": Column("Looks", whole),
    "dwell_ms": Column("Dwell", seconds),
}


class Saving(NamedTuple):
    name: str
    kinds: dict[str, str]
    write: Callable[[Path], None]


class _ListAndMap(QWidget):
    """A table that can be narrowed by typing, and the map of its chosen row."""

    def __init__(self, view: PanelView, columns: dict[str, Column], what: str, key: str) -> None:
        super().__init__()
        self._view, self._key, self._searched = view, key, next(iter(columns))
        self._rows = pd.DataFrame(columns=list(columns))
        self._studied: Studied | None = None
        self.table, self.map = FrameTable(columns, what.capitalize()), GazeMap(view, what)
        self.find_box = QLineEdit(placeholderText=f"Find a {what}", clearButtonEnabled=True)
        self.find_box.textChanged.connect(self._narrow)
        self.table.picked.connect(self._pick)
        self.heading = ElidedLabel(look="heading")

    def saving(self) -> Saving | None:
        write = self.map.saver(self.heading.text())
        return Saving(self.heading.text(), {".png": "Picture"}, write) if write else None

    def _show_row(self, studied: Studied, chosen: pd.Series) -> None:
        raise NotImplementedError

    def _narrow(self) -> None:
        if self._studied:
            names = self._rows[self._searched].astype(str)
            found = self._rows[names.str.contains(self.find_box.text().strip(), case=False, regex=False)]
            self.table.set_frame(found, key=self._key)
            if self.table.selected().empty:
                self.table.selectRow(0)

    def _pick(self) -> None:
        chosen = self.table.selected()
        if self._studied and len(chosen):
            self._show_row(self._studied, chosen.iloc[0])

    def _show_map(self, studied: Studied, title: str, page: Page) -> None:
        self.heading.setText(title)
        self.map.show_page(studied, page)


class PagesTab(_ListAndMap):
    def __init__(self, view: PanelView) -> None:
        super().__init__(view, PAGE_COLUMNS, "query", "title")
        side = frame(column(self.find_box, self.table))
        side.setFixedWidth(330)
        self.map.controls.insertWidget(0, self.heading, 1)
        self.setLayout(row(side, self.map, spacing=16))

    def show_study(self, studied: Studied) -> None:
        self._studied, self._rows = studied, studied.pages
        self.find_box.clear()
        self._narrow()

    def _show_row(self, studied: Studied, chosen: pd.Series) -> None:
        self._view.compute(
            lambda: studied.attention.page(chosen["page"]),
            lambda page: self._show_map(studied, chosen["title"], page),
            "page",
        )


class ShotsTab(_ListAndMap):
    def __init__(self, view: PanelView) -> None:
        super().__init__(view, SHOT_COLUMNS, "shot", "shot")
        self._wanted: str | None = None
        self.moments = FrameTable(MOMENT_COLUMNS, "Moments")
        self.moments.opened.connect(self._replay)
        self.table.opened.connect(self._replay_longest)
        self.replay_button = Button(
            "Replay", self._replay_chosen, icon_name="play", tip="Replay the chosen moment"
        )
        above = row(label("When it was looked at", "heading"), None, self.replay_button)
        self.map.controls.addStretch()
        details = column(self.heading, self.map, above, self.moments)
        details.setStretchFactor(self.map, 5)
        details.setStretchFactor(self.moments, 2)
        side = frame(details)
        side.setFixedWidth(420)
        self.setLayout(row(column(self.find_box, self.table), side, spacing=16))

    def show_study(self, studied: Studied) -> None:
        def fill(shots: pd.DataFrame) -> None:
            self._studied, self._rows = (
                studied,
                shots.assign(name=[studied.names.get(s, s) for s in shots["shot"]]),
            )
            self.find_box.clear()
            self._narrow()
            if self._wanted:
                self.show_shot(self._wanted)

        self._studied = None
        self._view.compute(lambda: studied.attention.results.shots, fill, "shots")

    def show_shot(self, shot: str) -> None:
        self._wanted = None if self._studied else shot
        if self._studied:
            self.find_box.clear()
            self.table.select_where("shot", [shot])

    def _show_row(self, studied: Studied, chosen: pd.Series) -> None:
        def show(found: tuple[Page, pd.DataFrame]) -> None:
            self._show_map(studied, chosen["name"], found[0])
            self.moments.set_frame(found[1])
            self.moments.selectRow(0)
            self.replay_button.setEnabled(len(found[1]) > 0)

        attention, shot = studied.attention, chosen["shot"]
        self._view.compute(lambda: (attention.keyframe(shot), attention.moments(shot)), show, "shot")

    def _replay_longest(self, chosen: pd.Series) -> None:
        if studied := self._studied:
            self._view.compute(
                lambda: studied.attention.moments(chosen["shot"]),
                lambda moments: None if moments.empty else self._replay(moments.iloc[0]),
                "longest",
            )

    def _replay_chosen(self) -> None:
        if len(chosen := self.moments.selected()):
            self._replay(chosen.iloc[0])

    def _replay(self, moment: pd.Series) -> None:
        self._view.state.show_moment(moment["recording"], moment["t_ms"])
