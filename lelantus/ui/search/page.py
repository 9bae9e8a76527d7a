"""The search interface of section 8 of the gaze paper, as a view of a SearchSession."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from lelantus.session.geometry import MAX_TILE_PX, MIN_TILE_PX, TOOLBAR_PX, fit, results_grid, window_regions
from lelantus.session.panes import card_aspect, text_panes
from lelantus.session.queries import QueryType, View
from lelantus.session.search_session import SearchSession
from lelantus.ui.background import Job
from lelantus.ui.search.player import Player
from lelantus.ui.search.sidebar import KeyHelp, TopicCard
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import keyframe_loader, load_image_file
from lelantus.ui.widgets import Button, ElidedLabel, brand, column, frame, label, row
from tracker.layouts import Pane, Rect, Tile

REFRESH_MS = 25
TILE_STEP_PX = 40
MAX_QUERY_CHARACTERS = 500


class SearchPage(QWidget):
    """Shows one session at a time. While that is paused or over, a curtain hides everything."""

    session_ended = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMinimumSize(860, 560)
        self.session: SearchSession | None = None
        self._shown_view: View | None = None
        self._search_job: Job | None = None
        self._aspect = 16 / 9
        self._regions: dict[str, Rect] = {}
        self._build_sidebar()
        self._build_toolbar()
        self.results = TileView("results", self, background="window")
        self.results.triggered.connect(self._act)
        self.results.scrolled.connect(lambda scroll_px: self.session and self.session.scroll_to(scroll_px))
        self.results.current_changed.connect(
            lambda index: self.session and setattr(self.session.view, "current", index)
        )
        self.player, self.key_help = Player(self, self._log), KeyHelp(self)
        self.player.closed.connect(self._with_session(SearchSession.stop_playing))
        self.curtain_text = label(look="title", wrap=True)
        self.curtain_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.curtain = self._child(frame(column(self.curtain_text, margin=120), "plain"), "curtain")
        self._bind_keys()
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._tick)

    def set_session(self, session: SearchSession) -> None:
        previous = self.session
        if previous:
            previous.observers.remove(self._show_session)
        self._cancel_search()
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
        self._apply_features(session)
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
            return [Pane("curtain", _rect_of(self.curtain), details={"text": self.curtain_text.text()})]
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
            self._go(steps)

    def _build_sidebar(self) -> None:
        self.indicator = label(look="bad")
        top = frame(row(brand(), None, self.indicator, margin=16))
        top.setFixedHeight(TOOLBAR_PX)
        self.search_box = QLineEdit(
            placeholderText="Search", maxLength=MAX_QUERY_CHARACTERS, clearButtonEnabled=True
        )
        self.search_box.setProperty("look", "search")
        self.search_box.setAccessibleName("Search")
        self.search_box.addAction(icon("search", colours().muted), QLineEdit.ActionPosition.LeadingPosition)
        self.search_box.returnPressed.connect(self._search_typed)
        self._basket_count = label(look="caption")
        self._undo = Button(
            "", self._with_session(SearchSession.undo_submission), icon_name="undo", tip="Undo (Ctrl+Z)"
        )
        self.basket_tools = row(self._basket_count, None, self._undo, spacing=0)
        self._parts: dict[str, QWidget] = {
            "sidebar": self._child(frame(column(top, None), "sidebar"), "sidebar"),
            "search": self._child(self.search_box, "search"),
            "basket_heading": self._child(frame(self.basket_tools), "basket_heading"),
        }
        self.topic, self.examples, self.basket = (
            TopicCard(self),
            TileView("examples", self),
            TileView("basket", self),
        )
        self.examples.load_with(load_image_file)
        self.examples.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.basket.note = "Shots that you submit with + or Space gather here."
        self.basket.picture_tip = "Click to take out of the basket"
        self.basket.triggered.connect(self._act_on_basket)
        self._parts |= {"topic": self.topic, "examples": self.examples, "basket": self.basket}

    def _build_toolbar(self) -> None:
        self.back = Button("", partial(self._go, -1), icon_name="back", tip="Back (Alt+Left)")
        self.forward = Button("", partial(self._go, 1), icon_name="forward", tip="Forward (Alt+Right)")
        browse = Button("", partial(self._search, "browse"), icon_name="grid", tip="Browse all shots")
        self.heading, self._count = ElidedLabel(look="heading"), label(look="muted")
        self.tile_size = QSlider(Qt.Orientation.Horizontal)
        self.tile_size.setRange(MIN_TILE_PX, MAX_TILE_PX)
        self.tile_size.setPageStep(TILE_STEP_PX)
        self.tile_size.setFixedWidth(96)
        self.tile_size.setToolTip("Tile size")
        self.tile_size.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tile_size.valueChanged.connect(
            lambda tile_px: self.session.resize_tiles(tile_px) if self.session else None
        )
        keys = Button("", self._toggle_help, icon_name="help", tip="Keys (F1)")
        self.tools = row(
            self.back,
            self.forward,
            browse,
            8,
            self.heading,
            self._count,
            14,
            self.tile_size,
            8,
            keys,
            spacing=2,
        )
        """A window adds its own buttons at the end of this."""
        self.tools.setStretchFactor(self.heading, 1)
        self.tools.setContentsMargins(12, 0, 16, 0)
        self._parts["toolbar"] = self._child(frame(self.tools, "bar"), "toolbar")

    def _bind_keys(self) -> None:
        bindings: dict[tuple[str, ...], Callable[[], object]] = {
            ("Ctrl+F", "/"): self._focus_search,
            ("Alt+Left",): partial(self._go, -1),
            ("Alt+Right",): partial(self._go, 1),
            ("Ctrl+Z",): self._with_session(SearchSession.undo_submission),
            ("Ctrl++", "Ctrl+="): lambda: self.tile_size.triggerAction(
                QSlider.SliderAction.SliderPageStepAdd
            ),
            ("Ctrl+-",): lambda: self.tile_size.triggerAction(QSlider.SliderAction.SliderPageStepSub),
            ("F1",): self._toggle_help,
        }
        for keys, action in bindings.items():
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(action)

    def _child(self, widget: QWidget, name: str) -> QWidget:
        widget.setParent(self)
        widget.setObjectName(name)
        return widget

    def _with_session(self, method: Callable[[SearchSession], None]) -> Callable[[], None]:
        return lambda: method(self.session) if self.session else None

    def _log(self, kind: str, **data: Any) -> None:
        if self.session:
            self.session.log.event(kind, **data)

    def _apply_features(self, session: SearchSession) -> None:
        features = session.task.features
        offered = {"play": features.playback, "video": features.video, "neighbours": features.neighbours}
        self.results.buttons = [*(name for name, on in offered.items() if on), "submit"]
        self.search_box.setVisible(features.text_search)
        self.tile_size.setVisible(features.resize_tiles)

    def _place_parts(self) -> None:
        task = self.session.task if self.session else None
        self._regions = window_regions(
            self.width(), self.height(), task.text if task else "", len(self.examples.shots)
        )
        for name, widget in (self._parts | {"results": self.results}).items():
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
        self.back.setEnabled(session.can_go(-1))
        self.forward.setEnabled(session.can_go(1))
        self.tile_size.setValue(session.tile_px)
        self.curtain_text.setText("\n\n".join(dict.fromkeys(session.pauses.values())))
        self.curtain.setVisible(not session.active)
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
            self.heading.setText(view.heading)
            self._count.setText(f"{len(view.shot_ids):,} shot{'' if len(view.shot_ids) == 1 else 's'}")

    def _show_basket(self, session: SearchSession) -> None:
        saved = session.saved_basket()
        self._basket_count.setText(f"BASKET  {len(saved)}")
        self._undo.setEnabled(bool(saved))
        if saved != self.basket.shots or self.results.submitted != set(saved):
            kept_px = self.basket.scrollbar.value() if len(saved) < len(self.basket.shots) else 0
            self.basket.set_shots(
                saved, "basket", 0, kept_px, min(self.basket.current, max(len(saved) - 1, 0))
            )
            self.results.submitted = set(saved)
            self.results.update()

    def _show_player(self, session: SearchSession) -> None:
        if session.playing == (self.player.shot and self.player.shot.id):
            return
        if session.playing:
            keyframe = keyframe_loader(session.collection)(session.playing)
            self.player.play(
                session.collection.shot(session.playing), session.playback_start_s(session.playing), keyframe
            )
        else:
            self.player.stop()
            self.results.setFocus()

    def _act(self, action: str, shot: str) -> None:
        session = self.session
        if not session:
            return
        if action == "remove" or (action == "submit" and shot in session.basket):
            session.unsubmit(shot)
        elif action == "submit":
            session.submit(shot)
        elif action == "picture" and session.task.features.similar:
            self._search("similar", shot=shot)
        elif action == "play" and action in self.results.buttons:
            session.play(shot)
        elif action in self.results.buttons:
            self._search("video" if action == "video" else "neighbours", shot=shot)

    def _act_on_basket(self, action: str, shot: str) -> None:
        self._act("remove" if action == "picture" else action, shot)

    def _search_typed(self) -> None:
        text = self.search_box.text().strip()
        self._search("text" if text else "browse", text)

    def _search(self, type: QueryType, text: str = "", shot: str | None = None) -> None:
        session = self.session
        if not session or not session.active:
            return
        self._cancel_search()
        query, typed = session.ask(type, text, shot), self.search_box.text()
        self._count.setText("Searching…")

        def show(view: View) -> None:
            typed_since = self.search_box.text()
            session.show(view)
            if typed_since != typed:
                self.search_box.setText(typed_since)
            elif view.shot_ids:
                self.results.setFocus()

        self._search_job = Job(
            self, lambda _: session.run(query), show, lambda note: show(View(query, [], "No results", note))
        )

    def _cancel_search(self) -> None:
        if self._search_job:
            self._search_job.cancel()

    def _go(self, steps: int) -> None:
        if self.session and self.session.can_go(steps):
            self._cancel_search()
            self.session.go(steps)

    def _focus_search(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def _toggle_help(self) -> None:
        self.key_help.setVisible(self.key_help.isHidden())


def _rect_of(widget: QWidget) -> Rect:
    geometry: QRect = widget.geometry()
    return Rect(geometry.x(), geometry.y(), geometry.width(), geometry.height())
