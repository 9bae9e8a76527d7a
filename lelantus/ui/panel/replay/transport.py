"""The controls that move through a replay: play, speed, steps and the two timelines."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from lelantus.results.replay import Replay
from lelantus.ui.panel.replay.timeline import Legend, Timeline
from lelantus.ui.panel.view import combo_box
from lelantus.ui.widgets import Button, ElidedLabel, clock_text, column, label, row
from tracker.clock import now_ms

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
TICK_MS = 16
SHORT_STEP_MS, STEP_MS, LONG_STEP_MS = 40, 1000, 10_000
Key = Qt.Key
Modifier = Qt.KeyboardModifier


class Transport(QFrame):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.replay: Replay | None = None
        self.t_ms = self._ticked_ms = 0.0
        self._stops_ms: dict[str, list[float]] = {"action": [], "trial": []}
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.play_button = Button(
            "", self.toggle, icon_name="play", look="primary", tip="Play or pause (Space)"
        )
        self.speed = combo_box("Speed")
        self.speed.setToolTip("Speed (Plus, Minus)")
        for speed in SPEEDS:
            self.speed.addItem(f"{speed:g}×", speed)
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self.clock, self.doing = label(look="heading"), ElidedLabel(look="muted")
        self.clock.setMinimumWidth(112)
        self.trial_line, self.whole_line = (
            Timeline("query", "This trial"),
            Timeline("trial", "Whole recording"),
        )
        self._lay_out()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_replay(self, replay: Replay, t_ms: float, left_out: Container[float]) -> None:
        self.replay = replay
        self._stops_ms = {
            "action": [mark.start_ms for mark in replay.marks if mark.kind not in ("trial", "gap")],
            "trial": [trial.start_ms for trial in replay.trials],
        }
        self._actions = [mark for mark in replay.marks if mark.kind not in ("trial", "gap")]
        self.whole_line.set_marks(replay.marks, 0, replay.end_ms, left_out)
        self.trial_line.set_marks((), -2, -1)
        self.seek(t_ms)

    def seek(self, t_ms: float) -> None:
        if not self.replay:
            return
        self.t_ms = t_ms = min(max(t_ms, 0.0), self.replay.end_ms)
        # The strip that is being dragged must not change under the pointer.
        if not self.trial_line.dragging and self.trial_line.span_ms != (
            span_ms := self._chapter_ms(self.replay)
        ):
            self.trial_line.set_marks(self.replay.marks, *span_ms)
        for line in (self.trial_line, self.whole_line):
            line.show_time(t_ms)
        self.clock.setText(f"{clock_text(t_ms / 1000)} / {clock_text(self.replay.end_ms / 1000)}")
        done = bisect_right(self._stops_ms["action"], t_ms)
        self.doing.setText(self._actions[done - 1].text if done else "")
        self.moved.emit()

    def toggle(self) -> None:
        if self.playing or not self.replay:
            self.pause()
            return
        if self.t_ms >= self.replay.end_ms:
            self.seek(0)
        self._ticked_ms = now_ms()
        self._timer.start()
        self.play_button.set_icon("pause")

    def pause(self) -> None:
        self._timer.stop()
        self.play_button.set_icon("play")

    def action_for(self, key: int, modifiers: Modifier) -> Callable[[], object] | None:
        step_ms = LONG_STEP_MS if modifiers & Modifier.ShiftModifier else STEP_MS
        actions: dict[int, Callable[[], object]] = {
            Key.Key_Space: self.toggle,
            Key.Key_Left: partial(self.seek, self.t_ms - step_ms),
            Key.Key_Right: partial(self.seek, self.t_ms + step_ms),
            Key.Key_Comma: partial(self.seek, self.t_ms - SHORT_STEP_MS),
            Key.Key_Period: partial(self.seek, self.t_ms + SHORT_STEP_MS),
            Key.Key_Up: partial(self._jump, "action", -1),
            Key.Key_Down: partial(self._jump, "action", 1),
            Key.Key_PageUp: partial(self._jump, "trial", -1),
            Key.Key_PageDown: partial(self._jump, "trial", 1),
            Key.Key_Home: partial(self.seek, 0),
            Key.Key_End: partial(self.seek, math.inf),
            Key.Key_Minus: partial(self._change_speed, -1),
            Key.Key_Plus: partial(self._change_speed, 1),
            Key.Key_Equal: partial(self._change_speed, 1),
        }
        return actions.get(key)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _lay_out(self) -> None:
        back = Button("", partial(self._jump, "action", -1), icon_name="back", tip="Previous action (Up)")
        on = Button("", partial(self._jump, "action", 1), icon_name="forward", tip="Next action (Down)")
        controls = row(
            back, self.play_button, on, 6, self.clock, self.speed, 6, self.doing, Legend(), spacing=4
        )
        controls.setStretchFactor(self.doing, 1)
        lines = QGridLayout()
        lines.setVerticalSpacing(2)
        for place, (name, line) in enumerate([("TRIAL", self.trial_line), ("ALL", self.whole_line)]):
            caption = label(name, "caption")
            caption.setContentsMargins(2, 10, 0, 0)
            lines.addWidget(caption, place, 0, Qt.AlignmentFlag.AlignTop)
            lines.addWidget(line, place, 1)
            line.sought.connect(self.seek)
        lines.setColumnStretch(1, 1)
        self.setLayout(column(controls, lines, spacing=4, margin=10))

    def _chapter_ms(self, replay: Replay) -> tuple[float, float]:
        """From this trial's start to the next one's, so that every moment lies in one chapter."""
        edges_ms = [0.0, *self._stops_ms["trial"], replay.end_ms]
        place = bisect_right(self._stops_ms["trial"], self.t_ms)
        return edges_ms[place], max(edges_ms[place + 1], edges_ms[place] + 1)

    def _jump(self, kind: str, direction: int) -> None:
        stops_ms = self._stops_ms[kind]
        # While playing, the stop just passed would otherwise catch every step back.
        behind = bisect_left(stops_ms, self.t_ms - STEP_MS * self.playing) - 1
        place = bisect_right(stops_ms, self.t_ms) if direction > 0 else behind
        if 0 <= place < len(stops_ms):
            self.seek(stops_ms[place])

    def _change_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + steps, 0), len(SPEEDS) - 1))

    def _tick(self) -> None:
        before_ms, self._ticked_ms = self._ticked_ms, now_ms()
        if not (self.trial_line.dragging or self.whole_line.dragging):
            self.seek(self.t_ms + (self._ticked_ms - before_ms) * self.speed.currentData())
        if self.replay and self.t_ms >= self.replay.end_ms:
            self.pause()
