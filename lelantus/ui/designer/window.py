"""The designer's frame: its pages, and saving."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QListWidget, QMainWindow, QScrollArea, QStackedWidget

from lelantus.study import Study
from lelantus.study.draft import Draft
from lelantus.ui.application import theme_button
from lelantus.ui.background import Job, Result
from lelantus.ui.designer.amendments import AmendmentsPage, ReasonDialog
from lelantus.ui.designer.conditions import ConditionsPage, OrderPage
from lelantus.ui.designer.equipment import ScreenPage, TrackerPage
from lelantus.ui.designer.fields import tell
from lelantus.ui.designer.general import GeneralPage
from lelantus.ui.designer.page import Page
from lelantus.ui.designer.procedure import CalibrationPage, QuestionnairesPage, TextsPage
from lelantus.ui.designer.topics import TopicsPage
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, ElidedLabel, brand, column, confirm, frame, label, row, set_look

PAGES: tuple[type[Page], ...] = (
    GeneralPage,
    TopicsPage,
    TrackerPage,
    ScreenPage,
    CalibrationPage,
    ConditionsPage,
    OrderPage,
    TextsPage,
    QuestionnairesPage,
    AmendmentsPage,
)


class DesignerWindow(QMainWindow):
    """Edits the study at `path`, or makes one. Raises UserError if its study.toml has a mistake."""

    saved = Signal(Path)

    def __init__(self, path: Path | None = None, collection: Path | None = None) -> None:
        super().__init__()
        self.draft = Draft(path, collection)
        self.is_saving = False
        self.pages = [page(self.draft) for page in PAGES]
        self._stack, self.navigation = QStackedWidget(), QListWidget()
        self.navigation.setProperty("look", "navigation")
        self.navigation.setAccessibleName("Pages")
        self.navigation.setIconSize(QSize(18, 18))
        for page in self.pages:
            scroller = QScrollArea(widgetResizable=True)
            scroller.setWidget(page)
            self._stack.addWidget(scroller)
            self.navigation.addItem(page.title)
        self._status, self._failure = ElidedLabel(), label(look="alert", wrap=True)
        self._next = Button("Next", lambda: self.navigation.setCurrentRow(self.navigation.currentRow() + 1))
        self._save = Button("Save study", self.save, icon_name="save", look="primary")
        self._done = Button("Done", self.close, tip="Close the designer")
        footer = row(self._status, self._next, self._done, self._save)
        footer.setStretch(0, 1)
        content = column(self._stack, frame(column(self._failure, footer, margin=14), "plain"), spacing=0)
        self.setCentralWidget(frame(row(self._sidebar(), content, spacing=0), "plain"))
        self._failure.hide()
        self.resize(1120, 780)
        QShortcut(QKeySequence.StandardKey.Save, self, self.save)
        self.navigation.setCurrentRow(0)
        self.navigation.currentRowChanged.connect(self._refresh)
        self.draft.observers.append(self._refresh)
        self.draft.mark_clean()

    def save(self) -> None:
        """Ends in `saved`, or else the window shows why not, and the edits stay."""
        if self.is_saving:
            return
        self._failure.hide()
        if self.draft.check_all():
            self._work(lambda: (self.draft.changed_elsewhere, self.draft.changes()), self._ask_and_write)
        else:
            self._go_to_first_problem()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.is_saving:
            event.ignore()
            return
        question = "The study has changes that are not saved."
        event.setAccepted(
            not self.draft.dirty or confirm(self, "Close the designer", question, "Discard them")
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.centralWidget():
            self._refresh()
        super().changeEvent(event)

    def _sidebar(self) -> QFrame:
        heading = column(row(brand(), None), label("Study designer", "muted"), spacing=4, margin=8)
        sidebar = frame(column(heading, self.navigation, row(theme_button(), None), margin=12), "sidebar")
        sidebar.setFixedWidth(216)
        return sidebar

    def _work(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Off the UI thread, as disks can be slow or far away. Nothing can be edited meanwhile."""
        focused = self.focusWidget()

        def finish(outcome: Callable[[Any], object], result: object) -> None:
            self._set_saving(False)
            if focused and shiboken6.isValid(focused):
                focused.setFocus()
            outcome(result)

        self._set_saving(True)
        Job(self, lambda _: work(), partial(finish, then), partial(finish, self._show_failure))

    def _show_failure(self, message: str) -> None:
        tell(self._failure, f"Not saved. {message}")

    def _set_saving(self, is_saving: bool) -> None:
        self.is_saving = is_saving
        self._stack.setDisabled(is_saving)
        self._save.setDisabled(is_saving)
        self._refresh()

    def _ask_and_write(self, found: tuple[bool, list[str]]) -> None:
        changed_elsewhere, changes = found
        if changed_elsewhere and not confirm(
            self, "Changed elsewhere", "study.toml has been changed since you opened it.", "Replace it"
        ):
            return
        if (reason := self._reason(changes)) is not None:
            self._work(lambda: self.draft.write(reason), self._finish_saving)

    def _finish_saving(self, study: Study) -> None:
        self.draft.continue_from(study)
        self.saved.emit(study.path)

    def _reason(self, changes: list[str]) -> str | None:
        """Empty where none is needed, and None if the user would rather not amend."""
        if not changes:
            return ""
        dialog = ReasonDialog(self, changes)
        reason = dialog.reason.text() if dialog.exec() else None
        dialog.deleteLater()
        return reason

    def _go_to_first_problem(self) -> None:
        at, key = next(
            (at, key)
            for at, page in enumerate(self.pages)
            for key in self.draft.problems
            if key[0] in page.keys
        )
        self.navigation.setCurrentRow(at)
        self.pages[at].reveal(key)

    def _refresh(self, *_: object) -> None:
        draft, at = self.draft, max(self.navigation.currentRow(), 0)
        self.pages[at].refresh()
        self._stack.setCurrentIndex(at)
        self._next.setVisible(at < len(self.pages) - 2)
        self._done.setVisible(draft.study is not None and not draft.dirty)
        flawed = [page for page in self.pages if any(key[0] in page.keys for key in draft.problems)]
        for number, page in enumerate(self.pages):
            picture = (
                icon("warning", colours().bad) if page in flawed else icon(page.icon_name, colours().muted)
            )
            self.navigation.item(number).setIcon(picture)
        if self.is_saving:
            look, status = "muted", "Saving…"
        elif flawed:
            look, status = "bad", f"Needs your attention: {', '.join(page.title for page in flawed)}."
        elif draft.study and not draft.dirty:
            look, status = "good", f"Saved in {draft.study.path}"
        else:
            look, status = "muted", "Not saved yet."
        set_look(self._status, look)
        self._status.setText(status)
        self._status.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.setWindowTitle(f"{'• ' * draft.dirty}{draft.values['name']} – Lelantus study designer")
