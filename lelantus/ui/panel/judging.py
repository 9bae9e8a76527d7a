"""Judging each topic's pool by keyboard. Nothing here says who found a shot, or under which condition."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QProgressBar, QSizePolicy, QSpinBox, QWidget

from lelantus.collection import Collection
from lelantus.results.judging import DEFAULT_DEPTH, Judging, Verdicts
from lelantus.results.packing import POOL_DEPTH
from lelantus.results.report.chart import short
from lelantus.results.summaries import counted
from lelantus.ui.panel.gallery import Card, Gallery, paint_picture
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import PanelView
from lelantus.ui.search.player import Player
from lelantus.ui.thumbnails import Thumbnail, Thumbnails, keyframe_loader
from lelantus.ui.widgets import Button, ElidedLabel, column, frame, label, row, set_look, set_tip

LOADED_AHEAD = 4
LOOKS = {True: ("Relevant", "good", "check"), False: ("Not relevant", "", "close"), None: ("", "", "")}
BLIND = "A pool holds everyone’s submitted, annotated and top-ranked shots, shuffled so that you judge blind."


class _Keyframe(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shots: list[str] = []
        """The one on show, and then those that are likely to follow."""
        self.thumbnails: Thumbnails | None = None
        self.setMinimumSize(320, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def thumbnail(self) -> Thumbnail | None:
        return self.thumbnails.get(self.shots[0]) if self.thumbnails and self.shots else None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.thumbnails:
            self.thumbnails.want(self.shots, self.size() * self.devicePixelRatioF())
        with QPainter(self) as painter:
            paint_picture(painter, self.rect(), self.thumbnail)


class JudgingView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._judging: Judging | None = None
        self._collection: Collection | None = None
        self._verdicts: Verdicts = {}
        """Ahead of the file, so that keys never wait for the disk."""
        self._history: list[tuple[str, str, bool | None]] = []
        self._edits = 0
        self.gallery = Gallery(170, "The pool")
        self.gallery.keys = {
            Qt.Key.Key_R: partial(self._judge, True),
            Qt.Key.Key_N: partial(self._judge, False),
            **dict.fromkeys([Qt.Key.Key_Backspace, Qt.Key.Key_Delete], partial(self._judge, None)),
            Qt.Key.Key_P: self._play,
        }
        self.gallery.moved.connect(self._show_shot)
        self.gallery.opened.connect(self._play)
        body = row(self._desk(), self.gallery, spacing=14)
        body.setStretch(0, 7)
        body.setStretch(1, 5)
        self.message = ElidedLabel(BLIND, "muted")
        self.set_content(column(self._toolbar(), body, self.message, spacing=12))
        undo = QShortcut(QKeySequence.StandardKey.Undo, self, self._undo)
        undo.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    @property
    def topic(self) -> str:
        return self.topics.currentData()

    @property
    def shot(self) -> str | None:
        return self.gallery.cards[self.gallery.current].shot if self.gallery.current >= 0 else None

    def refresh(self) -> None:
        results, findings = self.state.results, self.state.findings
        if results.study is None:
            message = (
                "Shots are judged for a study’s topics, and a single recording has no place to keep verdicts."
            )
            self.show_empty("Only a study can be judged", message, icon_name="check")
            return
        depth, edits = self.pool_depth.value(), self._edits

        def adopt(judging: Judging) -> None:
            # After a later verdict this is out of date, and another refresh is on its way.
            if edits == self._edits:
                self._adopt(judging, list(results.selection.topics))

        self.compute(lambda: Judging(results, findings, depth), adopt)

    def showEvent(self, event: QShowEvent) -> None:
        self.gallery.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._stop_playing()
        else:
            event.ignore()

    def hideEvent(self, event: object) -> None:
        self._stop_playing()

    def _toolbar(self) -> QFrame:
        self.topics, self.pool_depth = QComboBox(), QSpinBox(maximum=POOL_DEPTH)
        self.topics.setAccessibleName("Topic")
        self.topics.setMinimumWidth(230)
        self.topics.activated.connect(self._open_topic)
        self.progress, self.count = QProgressBar(), label(look="muted")
        self.progress.setMaximumWidth(140)
        self.pool_depth.setAccessibleName("Pool depth")
        self.pool_depth.setKeyboardTracking(False)
        self.pool_depth.setValue(DEFAULT_DEPTH)
        self.pool_depth.valueChanged.connect(self.refresh)
        set_tip(self.pool_depth, "How many of each query’s first results join the pool")
        save = Button("Save qrels…", self._save_qrels, icon_name="save")
        depth = label("Pool depth", "muted")
        return frame(row(self.topics, 6, self.progress, self.count, None, depth, self.pool_depth, 6, save))

    def _desk(self) -> QFrame:
        self.question, self.picture = label(look="heading", wrap=True), _Keyframe()
        self.verdict, self._source, self._words = label(), ElidedLabel(look="muted"), ElidedLabel()
        self.player = Player(self, lambda *arguments, **data: None)
        self.player.closed.connect(self._stop_playing)
        self.undo_button = Button("", self._undo, icon_name="undo", tip="Undo (Ctrl+Z)")
        self.clear_button = Button(
            "Clear", partial(self._judge, None), tip="Take this verdict back (Backspace)"
        )
        self.next_button = Button("Next topic", self._next_topic, icon_name="forward")
        buttons = row(
            Button("Relevant  (R)", partial(self._judge, True), icon_name="check", look="primary"),
            Button("Not relevant  (N)", partial(self._judge, False), icon_name="close"),
            *(self.clear_button, None, self.next_button, self.undo_button),
            Button("", self._play, icon_name="play", tip="Play the shot (P)"),
        )
        status = row(self._source, self.verdict)
        status.setStretch(0, 1)
        parts = (self.question, self.picture, self.player, status, self._words, buttons)
        return frame(column(*parts, spacing=10, margin=16), "card")

    def _adopt(self, judging: Judging, only: list[str]) -> None:
        topics = [topic for topic, pool in judging.pools.items() if pool and (not only or topic in only)]
        if not topics:
            message = (
                "Shots to judge come from what participants submitted and retrieved on the study’s topics."
            )
            self.show_empty("Nothing to judge yet", message, icon_name="check")
            return
        if judging.collection is not self._collection:
            self._collection = judging.collection
            self.gallery.set_collection(judging.collection)
            self.picture.thumbnails = Thumbnails(keyframe_loader(judging.collection), self.picture)
            self.picture.thumbnails.arrived.connect(self._describe)
        self._judging, self._verdicts = judging, dict(judging.verdicts)
        topic, shot = self.topic, self.shot
        if topics != [self.topics.itemData(place) for place in range(self.topics.count())]:
            self.topics.clear()
            for each in topics:
                self.topics.addItem(each, each)
            self.topics.setCurrentIndex(max(0, self.topics.findData(topic)))
        self._show_pool(shot if topic == self.topic else None)

    def _verdict(self, topic: str, shot: str) -> bool | None:
        assert self._judging
        return self._verdicts.get((topic, shot), self._judging.given(topic, shot))

    def _unjudged(self, topic: str) -> list[int]:
        assert self._judging
        return [
            at for at, shot in enumerate(self._judging.pools[topic]) if self._verdict(topic, shot) is None
        ]

    def _open_topic(self) -> None:
        self._show_pool(None)
        self.gallery.setFocus()

    def _next_topic(self) -> None:
        self.topics.setCurrentIndex(self._unfinished()[0])
        self._open_topic()

    def _unfinished(self) -> list[int]:
        return [at for at in range(self.topics.count()) if self._unjudged(self.topics.itemData(at))]

    def _show_pool(self, shot: str | None) -> None:
        """At this shot, or else at the first that is unjudged."""
        assert self._judging
        pool, left = self._judging.pools[self.topic], self._unjudged(self.topic)
        looks = [LOOKS[self._verdict(self.topic, each)] for each in pool]
        self.gallery.set_cards(
            [
                Card(each, str(number), *look, faded=look is LOOKS[False])
                for number, (each, look) in enumerate(zip(pool, looks, strict=True), 1)
            ]
        )
        self.gallery.go_to(pool.index(shot) if shot in pool else next(iter(left), 0))
        for place in range(self.topics.count()):
            count = len(self._unjudged(topic := self.topics.itemData(place)))
            self.topics.setItemText(
                place, f"{short(topic)}  ·  {f'{count} to judge' if count else 'all judged'}"
            )
        self.question.setText(self._judging.topics[self.topic])
        self.progress.setMaximum(len(pool))
        self.progress.setValue(len(pool) - len(left))
        self.count.setText(
            f"{len(pool) - len(left)} of {len(pool)} judged, {looks.count(LOOKS[True])} relevant"
        )
        self.next_button.setVisible(not left and bool(self._unfinished()))
        self.undo_button.setEnabled(bool(self._history))
        self._show_shot()

    def _show_shot(self) -> None:
        if (shot := self.shot) is None:
            return
        if self.player.shot and self.player.shot.id != shot:
            self._stop_playing()
        coming = [at for at in self._unjudged(self.topic) if at > self.gallery.current][:LOADED_AHEAD]
        self.picture.shots = [shot, *(self.gallery.cards[at].shot for at in coming)]
        text, tone, _ = LOOKS[self._verdict(self.topic, shot)]
        own = (self.topic, shot) in self._verdicts
        self.verdict.setText(text if own else f"{text}, by the study’s file" if text else "Not judged")
        set_look(self.verdict, tone or ("bad" if text else "muted"))
        self.clear_button.setEnabled(own)
        self._describe()

    def _describe(self) -> None:
        thumbnail = self.picture.thumbnail
        self._source.setText(thumbnail.title if thumbnail else "")
        self._words.setText(" ".join(thumbnail.transcript.split()) if thumbnail else "")
        self.picture.update()

    def _judge(self, relevant: bool | None) -> None:
        if (shot := self.shot) is None:
            return
        topic, place = self.topic, self.gallery.current
        was_unjudged = self._verdict(topic, shot) is None
        self._history.append((topic, shot, self._verdicts.get((topic, shot))))
        self._store(topic, shot, relevant)
        if relevant is not None:
            # Judging goes on with what is left, and a review with the very next shot.
            left = self._unjudged(topic) if was_unjudged else []
            place = next((at for at in left if at > place), left[0] if left else place + 1)
        self._show_pool(self.gallery.cards[min(place, len(self.gallery.cards) - 1)].shot)

    def _undo(self) -> None:
        if self._history:
            topic, shot, before = self._history.pop()
            self._store(topic, shot, before)
            if (place := self.topics.findData(topic)) >= 0:
                self.topics.setCurrentIndex(place)
            self._show_pool(shot)

    def _store(self, topic: str, shot: str, relevant: bool | None) -> None:
        assert self._judging
        self._edits += 1
        self._verdicts.pop((topic, shot), None)
        if relevant is not None:
            self._verdicts[topic, shot] = relevant
        self.state.save(partial(self._judging.judge, topic, shot, relevant))
        self.gallery.setFocus()

    def _play(self, *_: object) -> None:
        if self._collection is not None and self.shot:
            self.picture.hide()
            self.player.play(self._collection, self.shot, self._collection.shot(self.shot).start_s)

    def _stop_playing(self) -> None:
        if self.player.shot:
            self.player.stop()
            self.picture.show()
            self.gallery.setFocus()

    def _save_qrels(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, "Save the judgements", "judgements.qrels")
        if name and (judging := self._judging):
            self.state.run(
                "Saving the judgements",
                lambda results, progress: judging.save_qrels(name),
                lambda count: self.message.setText(f"Saved {counted(count, 'judgement')} to {name}"),
            )
