"""The attention view: its three tabs, of which only the one on view is kept up to date."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QTabBar

from lelantus.ui.panel.attention.places import PlacesTab
from lelantus.ui.panel.attention.study import Studied
from lelantus.ui.panel.attention.tabs import PagesTab, ShotsTab
from lelantus.ui.panel.replay.pictures import ask_for_file
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import PanelView
from lelantus.ui.widgets import Button, column, label, row


class AttentionView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._studied: Studied | None = None
        self._current: set[int] = set()
        self.pages, self.shots, self.places = PagesTab(self), ShotsTab(self), PlacesTab(self)
        self._tabs: tuple[PagesTab | ShotsTab | PlacesTab, ...] = (self.pages, self.shots, self.places)
        self.bar, self._stack, self.status = QTabBar(drawBase=False), QStackedWidget(), label(look="muted")
        for title, tab in zip(("Result pages", "Shots", "Rank and position"), self._tabs, strict=True):
            self.bar.addTab(title)
            self._stack.addWidget(tab)
        self.bar.currentChanged.connect(self._show_tab)
        self.pages.map.canvas.shot_clicked.connect(self.show_shot)
        top = row(self.bar, None, self.status, Button("Save picture…", self.save_picture, icon_name="save"))
        self.set_content(column(top, self._stack, spacing=12), margin=16)

    def refresh(self) -> None:
        self.compute(partial(Studied.of, self.state.results), self._show)

    def show_shot(self, shot: str) -> None:
        self.bar.setCurrentIndex(self._tabs.index(self.shots))
        self.shots.show_shot(shot)

    def save_picture(self) -> None:
        saving, title = self._tabs[self.bar.currentIndex()].saving(), "Save a picture"
        if saving and (path := ask_for_file(self, title, saving.name, saving.kinds)):
            self.state.run(
                title, lambda *_: saving.write(path), lambda _: self.status.setText(f"Saved {path.name}")
            )

    def _show(self, studied: Studied) -> None:
        self._studied, self._current = studied, set()
        if studied.pages.empty:
            message = (
                "No trial under these filters showed any results. Practice and excluded trials do not count."
            )
            self.show_empty("Nothing was on screen", message, icon_name="eye")
        else:
            self._show_tab(self.bar.currentIndex())

    def _show_tab(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        missing = self.state.collection is None
        self.status.setText("No pictures: the collection cannot be opened." if missing else "")
        if self._studied and index not in self._current:
            self._current.add(index)
            self._tabs[index].show_study(self._studied)
