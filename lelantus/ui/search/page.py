"""The search interface of section 8 of the gaze paper, as a view of a SearchSession."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from lelantus.session.geometry import TOOLBAR_PX, fit, results_grid, window_regions
from lelantus.session.panes import card_aspect, text_panes
from lelantus.session.search_session import SearchSession
from lelantus.session.views import View
from lelantus.ui.search.actions import SearchActions, card_buttons
from lelantus.ui.search.curtain import Curtain
from lelantus.ui.search.player import Player
from lelantus.ui.search.sidebar import Basket, KeyHelp, SearchBox, Sidebar, TopicCard
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.search.toolbar import Toolbar
from lelantus.ui.thumbnails import keyframe_loader, load_image_file
from tracker.layouts import Pane, Rect, Tile

REFRESH_MS = 25


class SearchPage(QWidget):
    """Shows one session at a time. While that is paused or over, a curtain hides everything."""

    session_ended = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMinimumSize(860, 560)
        self.session: SearchSession | None = None
        self._shown_view: View | None = None
        self._aspect = 16 / 9
        self._regions: dict[str, Rect] = {}
        self._build_parts()
        self._connect_parts()
        self._bind_keys()
        self.curtain = Curtain(self)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._tick)

    def set_session(self, session: SearchSession) -> None:
        previous = self.session
        if previous:
            previous.observers.remove(self._show_session)
        self._actions.set_session(None)
        self.session, self._shown_view = None, None
        if not previous or previous.collection is not session.collection:
            self._aspect = card_aspect(session.collection)
            for view in (self.results, self.basket):
                view.load_with(keyframe_loader(session.collection))
        self.results.set_shots((), "result")
        self.examples.set_shots([str(path) for path in session.task.examples], "example")
        self.basket.set_shots([], "basket")
        self.session = session
        session.observers.append(self._show_session)
        self._actions.set_session(session)
        self.results.buttons = card_buttons(session.task.features)
        self.key_help.offer(session.task.features)
        self.search_box.setVisible(session.task.features.text_search)
        self._place_parts()
        self._show_session()
        self._timer.start()
        (self.search_box if session.task.features.text_search else self.results).setFocus()

    def set_indicator(self, text: str) -> None:
        """Says, beside the name, that gaze is being recorded. Empty when it is not."""
        self.indicator.setText(text and f"● {text}")

    def panes(self) -> list[Pane]:
        """What is on view, from back to front, in the page's own coordinates."""
        if not self.session or not self.curtain.isHidden():
            return [Pane("curtain", _rect_of(self.curtain), details={"text": self.curtain.text.text()})]
        panes = text_panes(self._regions, self.session, self.search_box.text())
        for view in (self.examples, self.basket, self.results):
            if view.painted_pane and view.height():
                panes.append(
                    replace(view.painted_pane, rect=view.painted_pane.rect.moved(view.x(), view.y()))
                )
        if self.player.shot:
            corner = self.player.picture.pos()
            picture = self.player.picture.place().moved(corner.x(), corner.y())
            tile = Tile(self.player.shot.id, 1, self.session.view.query.number, "player", picture)
            panes.append(Pane("player", _rect_of(self.player), (tile,)))
        return panes + ([] if self.key_help.isHidden() else [Pane("help", _rect_of(self.key_help))])

    def target_at(self, position: QPoint) -> tuple[str | None, str | None]:
        """The shot at a point of the page, and the action that a click there takes."""
        view = self.childAt(position)
        if view in (self.results, self.basket) and isinstance(view, TileView):
            index, action = view.target_at(QPointF(position - view.pos())) or (None, "")
            if index is not None:
                on_picture = "similar" if view is self.results else "remove"
                return view.shots[index], on_picture if action == "picture" else action or None
        return None, None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_parts()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        steps = {Qt.MouseButton.BackButton: -1, Qt.MouseButton.ForwardButton: 1}.get(event.button())
        if steps:
            self._actions.go(steps)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that no part has a use for."""
        escape = event.key() == Qt.Key.Key_Escape
        if not self.curtain.isHidden():
            event.ignore()
        elif escape and not self.key_help.isHidden():
            self.key_help.hide()
        elif escape and self.player.shot:
            self._actions.stop_playing()
        elif self.search_box.would_begin_with(event):
            # Typed at the grid, the spaces of a query would submit shots.
            self.search_box.begin_typing()
            self.search_box.insert(event.text())
        else:
            event.ignore()

    def _build_parts(self) -> None:
        """From back to front."""
        sidebar, self.search_box, self.topic = Sidebar(self), SearchBox(self), TopicCard(self)
        self.examples, self.basket = TileView("examples", self), Basket(self)
        self.examples.load_with(load_image_file)
        self.examples.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._toolbar = bar = Toolbar(self)
        self.results = TileView("results", self, background="window")
        self._actions = SearchActions(self, self.search_box)
        self.player, self.key_help = Player(self, self._actions.log), KeyHelp(self)
        self.indicator = sidebar.indicator
        self.back, self.forward, self.heading = bar.back, bar.forward, bar.heading
        self.tools, self.basket_tools = bar.tools, self.basket.tools
        """A window adds its own buttons at the end of these."""
        self._parts: dict[str, QWidget] = {
            "sidebar": sidebar,
            "search": self.search_box,
            "topic": self.topic,
            "examples": self.examples,
            "basket_heading": self.basket.heading,
            "basket": self.basket,
            "toolbar": bar,
            "results": self.results,
        }

    def _connect_parts(self) -> None:
        actions, bar = self._actions, self._toolbar
        self.search_box.returnPressed.connect(actions.search_typed)
        self.basket.triggered.connect(actions.on_basket)
        self.basket.undo.clicked.connect(actions.undo)
        self.results.triggered.connect(actions.on_result)
        self.results.scrolled.connect(actions.scroll_to)
        self.results.current_changed.connect(actions.move_to)
        self.player.closed.connect(actions.stop_playing)
        bar.back.clicked.connect(lambda: actions.go(-1))
        bar.forward.clicked.connect(lambda: actions.go(1))
        bar.browse.clicked.connect(actions.browse)
        bar.keys.clicked.connect(self._toggle_help)
        bar.tile_size.valueChanged.connect(actions.resize_tiles)
        actions.searching.connect(partial(bar.count.setText, "Searching…"))
        actions.found.connect(self.results.setFocus)

    def _bind_keys(self) -> None:
        bindings: dict[tuple[str, ...], Callable[[], object]] = {
            ("Ctrl+F", "/"): self.search_box.begin_typing,
            ("Alt+Left",): partial(self._actions.go, -1),
            ("Alt+Right",): partial(self._actions.go, 1),
            ("Ctrl+Z",): self._actions.undo,
            ("Ctrl++", "Ctrl+="): partial(self._toolbar.step_tile_size, 1),
            ("Ctrl+-",): partial(self._toolbar.step_tile_size, -1),
            ("F1",): self._toggle_help,
        }
        for keys, action in bindings.items():
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(action)

    def _place_parts(self) -> None:
        task = self.session.task if self.session else None
        self._regions = window_regions(
            self.width(), self.height(), task.text if task else "", len(self.examples.shots)
        )
        for name, widget in self._parts.items():
            widget.setGeometry(*map(int, self._regions[name]))
        self.curtain.setGeometry(self.rect())
        x, y, width, height = self._regions["results"]
        stage = Rect(x + width * 0.1, y + height * 0.08, width * 0.8, height * 0.84)
        self.player.setGeometry(*map(int, fit(stage, 1.48)))
        self.key_help.adjustSize()
        self.key_help.move(self.width() - self.key_help.width() - 24, TOOLBAR_PX + 8)

    def _tick(self) -> None:
        if self.session:
            self.topic.show_session(self.session)
            self._show_basket(self.session)
            if self.session.time_left_ms == 0:
                self.session.end("time")

    def _show_session(self) -> None:
        session = self.session
        if not session:
            return
        self._show_results(session)
        self._show_basket(session)
        self._show_player(session)
        self.topic.show_session(session)
        self._toolbar.show_session(session)
        self.curtain.set_closed(not session.active, "\n\n".join(dict.fromkeys(session.pauses.values())))
        if session.end_reason and self._timer.isActive():
            self._timer.stop()
            self.session_ended.emit()

    def _show_results(self, session: SearchSession) -> None:
        view, results = session.view, self.results
        is_new, scroll_px = view is not self._shown_view, view.scroll_px
        if is_new or results.grid.tile_px != session.tile_px:
            results.blockSignals(is_new)
            spoken = view.role == "neighbour"
            results.set_grid(
                lambda region, count: results_grid(region, count, session.tile_px, self._aspect, spoken)
            )
            results.blockSignals(False)
        if is_new:
            self._shown_view = view
            results.note, results.marked = view.note, view.query.shot
            results.set_shots(view.shot_ids, view.role, view.query.number, scroll_px, view.current)
            if not scroll_px:
                results.set_current(view.current)
            self.search_box.setText(session.subsession_text)
            self._toolbar.show_view(view)

    def _show_basket(self, session: SearchSession) -> None:
        saved = session.saved_basket()
        self.basket.show_shots(saved)
        if self.results.submitted != set(saved):
            self.results.submitted = set(saved)
            self.results.update()

    def _show_player(self, session: SearchSession) -> None:
        if session.playing == (self.player.shot and self.player.shot.id):
            return
        if session.playing:
            self.player.play(session.collection, session.playing, session.playback_start_s(session.playing))
        else:
            self.player.stop()
            self.results.setFocus()

    def _toggle_help(self) -> None:
        self.key_help.setVisible(self.key_help.isHidden())


def _rect_of(widget: QWidget) -> Rect:
    geometry: QRect = widget.geometry()
    return Rect(geometry.x(), geometry.y(), geometry.width(), geometry.height())
