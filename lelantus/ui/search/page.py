"""The search interface of section 8 of the gaze paper, as a view of a SearchSession."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from lelantus.session.geometry import TOOLBAR_PX, fit, results_grid
from lelantus.session.panes import card_aspect, task_regions, text_panes
from lelantus.session.queries import RAPID_TYPES
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features, Task
from lelantus.session.views import View
from lelantus.ui.search.actions import SearchActions, card_actions, card_buttons
from lelantus.ui.search.curtain import Curtain
from lelantus.ui.search.first_letter import FirstLetter
from lelantus.ui.search.outside_images import holds_image, read_images, reader_for
from lelantus.ui.search.overlays import Overlays
from lelantus.ui.search.player import Player
from lelantus.ui.search.rapid import RapidView
from lelantus.ui.search.sidebar import Basket, SearchBox, Sidebar, TopicCard
from lelantus.ui.search.strip import SuggestionStrip
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.search.toolbar import Toolbar
from lelantus.ui.search.tools import ToolsBar
from lelantus.ui.thumbnails import keyframe_loader, load_image_file
from lelantus.ui.widgets import show_problem
from tracker.layouts import Pane, Rect, Tile

REFRESH_MS = 25


class SearchPage(QWidget):
    """Shows one session at a time. While that is paused or over, a curtain hides everything."""

    session_ended = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMinimumSize(860, 560)
        self.setAcceptDrops(True)
        self.session: SearchSession | None = None
        self._shown_view: View | None = None
        self._offered: Features | None = None
        self._aspect = 16 / 9
        self._empty_note = ""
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
        self.session, self._shown_view, self._offered = None, None, None
        self.rapid.stop()
        self.overlays.close()
        if not previous or previous.collection is not session.collection:
            self._aspect = card_aspect(session.collection)
            for view in (self.results, self.basket, self.suggestions):
                view.load_with(keyframe_loader(session.collection))
        self.results.set_shots((), "result")
        self.examples.set_shots([str(path) for path in session.task.examples], "example")
        self.basket.set_shots([], "basket")
        self.session = self.overlays.session = self._first_letter.session = session
        session.observers.append(self._show_session)
        self._actions.set_session(session)
        self._show_session()
        self._timer.start()
        (self.search_box if session.task.features.text_search else self.results).setFocus()

    def set_features(self, features: Features) -> None:
        """The results on view are ranked anew, and lose any narrowing that is no longer offered."""
        if not (session := self.session):
            return
        before, narrowed = session.task.features, session.refinement
        session.set_features(features)
        kept = narrowed.within(features)
        ranks_otherwise = (
            features.search_settings != before.search_settings and session.view.request is not None
        )
        if kept != narrowed or ranks_otherwise:
            self._actions.refine(**asdict(kept))

    def show_best_of(self, concept: str) -> None:
        self._actions.best_of(concept)

    def set_empty_note(self, note: str) -> None:
        """Stands in for the searcher's own account of why a query found nothing."""
        self._empty_note = note
        if self.session and self.results.note != (shown := self._note_for(self.session.view)):
            self.results.note = shown
            self.results.update()

    def search_again(self) -> None:
        """Unless the searcher has asked something else, or begun to type it."""
        typing = self.session and self.search_box.text().strip() != self.session.subsession_text
        if not typing and not self._actions.is_searching:
            self._actions.refine()

    def set_indicator(self, text: str) -> None:
        """Says, beside the name, that gaze is being recorded. Empty when it is not."""
        self.indicator.setText(text and f"● {text}")

    def panes(self) -> list[Pane]:
        """What is on view, from back to front, in the page's own coordinates."""
        if not self.session or not self.curtain.isHidden():
            return [Pane("curtain", _rect_of(self.curtain), details={"text": self.curtain.text.text()})]
        panes = text_panes(self._regions, self.session, self.search_box.text())
        for view in (self.examples, self.basket, self.suggestions, self.results):
            if view.painted_pane and view.height() and not view.isHidden():
                panes.append(_moved(view.painted_pane, view))
        if not self.rapid.isHidden():
            panes = [pane for pane in panes if pane.name != "tools"]
            panes += [_moved(pane, self.rapid) for pane in self.rapid.panes()]
        if self.player.shot:
            corner = self.player.picture.pos()
            picture = self.player.picture.place().moved(corner.x(), corner.y())
            tile = Tile(self.player.shot.id, 1, self.session.view.query.number, "player", picture)
            panes.append(Pane("player", _rect_of(self.player), (tile,)))
        covers = self.overlays.shown()
        return panes + [
            Pane(each.objectName(), _rect_of(each), details={"text": text}) for each, text in covers
        ]

    def target_at(self, position: QPoint) -> tuple[str | None, str | None]:
        """The shot at a point of the page, and the action that a click there takes."""
        view = self.childAt(position)
        if view is self.rapid:
            return self.rapid.target_at(position - view.pos())
        if view in (self.results, self.basket, self.suggestions) and isinstance(view, TileView):
            index, action = view.target_at(QPointF(position - view.pos())) or (None, "")
            if index is not None:
                on_picture = "remove" if view is self.basket else "similar"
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
        elif escape and self.overlays.close():
            pass
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        elif escape and self.player.shot:
            self._actions.stop_playing()
        elif self.search_box.would_begin_with(event):
            # Typed at the grid, the spaces of a query would submit shots.
            first = self._first_letter.take_back()
            self.overlays.why.hide()
            self.search_box.begin_typing()
            self.search_box.insert(first + event.text())
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self._actions.offers("image_search") and holds_image(event.mimeData()):
            # Never a move, which would tell the other program to delete its file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.overlays.drop.show()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.overlays.drop.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.overlays.drop.hide()
        self._search_by(event.mimeData())

    def _build_parts(self) -> None:
        """From back to front."""
        sidebar, self.search_box, self.topic = Sidebar(self), SearchBox(self), TopicCard(self)
        self.examples, self.basket = TileView("examples", self), Basket(self)
        self.examples.load_with(load_image_file)
        self.examples.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._toolbar = bar = Toolbar(self)
        self.results = TileView("results", self, background="window")
        self._actions, self._first_letter = SearchActions(self, self.search_box), FirstLetter(self.results)
        self.tools_bar, self.suggestions = ToolsBar(self, self._actions), SuggestionStrip(self)
        self.rapid = RapidView(self)
        self.rapid.hide()
        self.player, self.overlays = (
            Player(self, self._actions.log),
            Overlays(self, self.results, self._actions),
        )
        self.key_help = self.overlays.keys
        self.keyframe_views = (self.results, self.basket, self.examples, self.suggestions, self.rapid)
        """All that paint keyframes, and say when."""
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
            "tools": self.tools_bar,
            "suggestions": self.suggestions,
            "results": self.results,
        }

    def _connect_parts(self) -> None:
        actions, bar = self._actions, self._toolbar
        self.search_box.returnPressed.connect(actions.search_typed)
        self.search_box.image_pasted.connect(self._paste)
        self.search_box.choose_image.triggered.connect(self._choose_images)
        self.basket.more.clicked.connect(lambda: actions.search_from_basket("feedback"))
        self.basket.faces.clicked.connect(lambda: actions.search_from_basket("face"))
        self.suggestions.triggered.connect(actions.on_result)
        self.tools_bar.filters.clicked.connect(self.overlays.toggle_filters)
        self.tools_bar.best_of.clicked.connect(self.overlays.toggle_best_of)
        self.rapid.finished.connect(actions.leave_rapid)
        self.basket.triggered.connect(actions.on_basket)
        self.basket.undo.clicked.connect(actions.undo)
        self.results.triggered.connect(actions.on_result)
        self.results.scrolled.connect(actions.scroll_to)
        self.results.scrolled.connect(self.overlays.why.hide)
        self.results.current_changed.connect(self.overlays.why.hide)
        self.results.current_changed.connect(actions.move_to)
        self.player.closed.connect(actions.stop_playing)
        bar.back.clicked.connect(lambda: actions.go(-1))
        bar.forward.clicked.connect(lambda: actions.go(1))
        bar.browse.clicked.connect(actions.browse)
        bar.keys.clicked.connect(self.overlays.toggle_keys)
        bar.tile_size.valueChanged.connect(actions.resize_tiles)
        actions.searching.connect(partial(bar.count.setText, "Searching…"))
        actions.found.connect(self._focus_results)
        actions.failed.connect(partial(show_problem, self, "Search by an image"))

    def _bind_keys(self) -> None:
        bindings: dict[tuple[str, ...], Callable[[], object]] = {
            ("Ctrl+F", "/"): self.search_box.begin_typing,
            ("Alt+Left",): partial(self._actions.go, -1),
            ("Alt+Right",): partial(self._actions.go, 1),
            ("Ctrl+Z",): self._actions.undo,
            ("Ctrl++", "Ctrl+="): partial(self._toolbar.step_tile_size, 1),
            ("Ctrl+-",): partial(self._toolbar.step_tile_size, -1),
            ("Ctrl+B",): partial(self._actions.search_from_basket, "feedback"),
            ("Ctrl+L",): self.overlays.toggle_filters,
            ("Ctrl+R",): partial(self._actions.browse_rapidly, "rsvp"),
            ("Ctrl+P",): partial(self._actions.browse_rapidly, "pages"),
            ("F1",): self.overlays.toggle_keys,
        }
        for keys, action in bindings.items():
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(action)

    def _place_parts(self) -> None:
        self._regions = task_regions(
            self.width(), self.height(), self.session.task if self.session else Task()
        )
        for name, widget in self._parts.items():
            widget.setGeometry(*map(int, self._regions[name]))
        self.curtain.setGeometry(self.rect())
        x, y, width, height = self._regions["results"]
        stage = Rect(x + width * 0.1, y + height * 0.08, width * 0.8, height * 0.84)
        self.player.setGeometry(*map(int, fit(stage, 1.48)))
        self.rapid.setGeometry(int(x), TOOLBAR_PX, int(width), self.height() - TOOLBAR_PX)
        self.overlays.place(self.results.geometry().adjusted(0, -self.suggestions.height(), 0, 0))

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
        if session.task.features is not self._offered:
            self._offer(session.task.features)
        self._show_results(session)
        self._show_basket(session)
        self._show_player(session)
        self.topic.show_session(session)
        self._toolbar.show_session(session)
        self.tools_bar.show_session(session)
        self.overlays.filters.show_filters()
        if not session.active:
            self.overlays.close()
        self.curtain.set_closed(not session.active, "\n\n".join(dict.fromkeys(session.pauses.values())))
        if session.end_reason and self._timer.isActive():
            self._timer.stop()
            self.session_ended.emit()

    def _offer(self, features: Features) -> None:
        self._offered = features
        self.results.buttons, self.results.offered = card_buttons(features), card_actions(features)
        for part in (self.key_help, self.search_box, self.basket):
            part.offer(features)
        self._place_parts()
        self._show_grid(self.rapid.isHidden())
        self.results.update()

    def _show_grid(self, shown: bool) -> None:
        for name in ("tools", "suggestions", "results"):
            self._parts[name].setVisible(shown and self._regions[name].height > 0)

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
            results.note, results.marked, results.groups = self._note_for(view), view.query.shot, view.groups
            results.set_shots(view.shot_ids, view.role, view.query.number, scroll_px, view.current)
            if not scroll_px:
                results.set_current(view.current)
            self.search_box.setText(session.subsession_text)
            self._toolbar.show_view(view)
            self._show_rapid(session)
        elif results.shots is not view.shot_ids:
            results.shots = view.shot_ids
            results.update()

    def _note_for(self, view: View) -> str:
        return self._empty_note if self._empty_note and view.request is not None else view.note

    def _show_rapid(self, session: SearchSession) -> None:
        view, was_rapid = session.view, self.results.isHidden()
        is_rapid = view.query.type in RAPID_TYPES and bool(view.shot_ids)
        self.overlays.close(keep=None if is_rapid else self.overlays.filters)
        self._show_grid(not is_rapid)
        if is_rapid:
            self.rapid.start(session, view.shot_ids, self._actions.rapid_mode)
        elif was_rapid:
            self.rapid.stop()
            self.results.setFocus()

    def _show_basket(self, session: SearchSession) -> None:
        saved = session.saved_basket()
        self.basket.show_shots(saved, set(session.maybes))
        self.suggestions.show_session(session)
        if (self.results.submitted, self.results.maybes) != (set(saved), session.maybes):
            self.results.submitted, self.results.maybes = set(saved), set(session.maybes)
            self.results.update()

    def _show_player(self, session: SearchSession) -> None:
        if session.playing == (self.player.shot and self.player.shot.id):
            return
        if session.playing:
            self.player.play(session.collection, session.playing, session.playback_start_s(session.playing))
        else:
            self.player.stop()
            self.results.setFocus()

    def _focus_results(self) -> None:
        if self.overlays.filters.isHidden() and not self.results.isHidden():
            self.results.setFocus()

    def _paste(self) -> None:
        self._search_by(QApplication.clipboard().mimeData())

    def _search_by(self, data: QMimeData | None) -> None:
        if data is not None and holds_image(data):
            self._actions.search_by_images(reader_for(data))

    def _choose_images(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Search by an image")
        if names:
            self._actions.search_by_images(partial(read_images, [Path(name) for name in names]))


def _moved(pane: Pane, widget: QWidget) -> Pane:
    return replace(pane, rect=pane.rect.moved(widget.x(), widget.y()))


def _rect_of(widget: QWidget) -> Rect:
    geometry: QRect = widget.geometry()
    return Rect(geometry.x(), geometry.y(), geometry.width(), geometry.height())
