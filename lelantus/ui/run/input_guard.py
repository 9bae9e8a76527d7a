"""Keeps input that was meant for one page from acting on the next."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from tracker.clock import now_ms

QUIET_MS = 400
"""Longer than the pause between a typist's keys, or between the clicks of a double click."""


class InputGuard(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._clicks_from_ms = self._keys_from_ms = 0.0
        self._fresh_keys: set[int] = set()
        window.winId()
        window.windowHandle().installEventFilter(self)

    def page_changed(self) -> None:
        self._clicks_from_ms = self._keys_from_ms = now_ms() + QUIET_MS
        self._fresh_keys.clear()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            return now_ms() < self._clicks_from_ms
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.isAutoRepeat():
                return event.key() not in self._fresh_keys
            if now_ms() < self._keys_from_ms:
                # Someone whose time ran out in mid-word is still typing.
                self._keys_from_ms = now_ms() + QUIET_MS
                return True
            self._fresh_keys.add(event.key())
        return False
