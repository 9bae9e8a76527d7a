"""What can be opened over the results: the choosers, the reasons for a rank, the keys, and a card's menu."""

from PySide6.QtCore import QObject, QRect, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from lelantus.session.search_session import SearchSession
from lelantus.ui.search.actions import SearchActions
from lelantus.ui.search.choosers import BestOfChooser, Chooser, FilterChooser
from lelantus.ui.search.menus import card_menu
from lelantus.ui.search.panel import Panel
from lelantus.ui.search.sidebar import KeyHelp
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.search.why import WhyPanel
from lelantus.ui.widgets import label

INSET_PX = 12


class Overlays(QObject):
    """One panel is open at a time."""

    def __init__(self, page: QWidget, results: TileView, actions: SearchActions) -> None:
        super().__init__(page)
        self.session: SearchSession | None = None
        self._page, self._results, self._actions = page, results, actions
        self.filters = FilterChooser(
            page, actions, lambda: self.session.refinement.filters if self.session else ()
        )
        self.best_of, self.why, self.keys = BestOfChooser(page, actions), WhyPanel(page), KeyHelp(page)
        self._panels: list[Panel] = [self.filters, self.best_of, self.why, self.keys]
        self.drop = label("Drop the image to search by it", "drop")
        self.drop.setParent(page)
        self.drop.setObjectName("drop")
        self.drop.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.drop.hide()
        actions.wants_panel.connect(self._open_for_shot)
        for chooser in (self.filters, self.best_of):
            chooser.closed.connect(results.setFocus)

    def shown(self) -> list[tuple[QWidget, str]]:
        """Each that covers something, with its words."""
        everything = [*((panel, panel.text) for panel in self._panels), (self.drop, self.drop.text())]
        return [(widget, text) for widget, text in everything if not widget.isHidden()]

    def toggle_filters(self) -> None:
        self._toggle_chooser(self.filters, "filters")

    def toggle_best_of(self) -> None:
        self._toggle_chooser(self.best_of, "best_of")

    def toggle_keys(self) -> None:
        self.close(keep=self.keys)
        self.keys.setVisible(self.keys.isHidden())

    def close(self, keep: Panel | None = None) -> bool:
        """True if anything was open."""
        menus = [menu for menu in self._page.findChildren(QMenu) if menu.isVisible()]
        panels = [panel for panel in self._panels if panel is not keep and not panel.isHidden()]
        for menu in menus:
            menu.close()
        for panel in panels:
            panel.hide()
        return bool(menus or panels)

    def place(self, area: QRect) -> None:
        """`area` is all that lies below the bars."""
        self.drop.setGeometry(area)
        inner = area.adjusted(INSET_PX, INSET_PX // 2, -INSET_PX, -INSET_PX)
        for chooser in (self.filters, self.best_of):
            chooser.resize(chooser.sizeHint().boundedTo(inner.size()))
        self.filters.move(inner.topLeft())
        self.keys.fit_within(area.bottom())
        for panel in (self.best_of, self.keys):
            top = max(0, min(inner.top(), area.bottom() - panel.height()))
            panel.move(inner.right() - INSET_PX - panel.width(), top)
        self._place_why()

    def _place_why(self) -> None:
        """Beside the card that it explains, or else under it."""
        area, size = self._results.geometry(), self.why.size()
        card = self._results.grid.card(self._results.current)
        card = card.moved(area.x(), area.y() - self._results.scrollbar.value())
        sides = [card.right + INSET_PX, card.x - INSET_PX - size.width()]
        x = next((x for x in sides if area.x() <= x <= area.right() - size.width()), None)
        y = card.y if x is not None else card.bottom + INSET_PX
        self.why.move(
            int(area.x() + INSET_PX if x is None else x),
            int(max(area.y(), min(y, area.bottom() - size.height()))),
        )

    def _toggle_chooser(self, chooser: Chooser, switch: str) -> None:
        if self.session and self._actions.offers(switch) and self._results.isVisible():
            self.close(keep=chooser)
            chooser.toggle(self.session)

    def _open_for_shot(self, action: str, shot: str) -> None:
        if not self.session:
            return
        self.close()
        is_current = shot in self._results.shots[self._results.current : self._results.current + 1]
        if action == "more":
            menu = card_menu(self._page, self.session, shot, is_current, self._actions.on_result)
            by_key = self._results.hasFocus() and not self._results.underMouse()
            if not menu.isEmpty():
                menu.popup(self._results.below_current() if by_key else QCursor.pos())
        elif is_current:
            self.why.explain(self.session.view, self._results.current, self.session.task.features.gaze_rerank)
            self._place_why()
            self._actions.log("explain", shot=shot, query=self.session.view.query.number)
