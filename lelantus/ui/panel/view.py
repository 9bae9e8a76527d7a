"""What the panel's views have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QLayout, QStackedLayout, QWidget

from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.study_actions import analyse
from lelantus.ui.theme import LIGHT, icon
from lelantus.ui.widgets import Button, column, frame, label, row

if TYPE_CHECKING:
    from lelantus.results.findings import Findings

Result = TypeVar("Result")
MARGIN_PX = 20
Action = tuple[str, Callable[[], object]]


class EmptyState(QWidget):
    """Says why there is nothing to show, and what to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.message = label(look="title"), label(look="muted", wrap=True)
        self.buttons: list[Button] = []
        self._picture, self._actions = QLabel(), row()
        self.message.setFixedWidth(520)
        for each in (self._picture, self.title, self.message):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = (self._picture, self.title, row(None, self.message, None), 8, row(None, self._actions, None))
        self.setLayout(column(None, *middle, None, 60, spacing=10))

    def say(self, title: str, message: str, *actions: Action, icon_name: str = "help") -> None:
        self._picture.setPixmap(icon(icon_name, LIGHT.accent).pixmap(44))
        self.title.setText(title)
        self.message.setText(message)
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = [
            Button(text, action, look="" if place else "primary")
            for place, (text, action) in enumerate(actions)
        ]
        for button in self.buttons:
            self._actions.addWidget(button)


class PanelView(QWidget):
    """Built when first shown. Give it its widgets with `set_content`."""

    def __init__(self, state: PanelState) -> None:
        super().__init__()
        self.state, self.empty, self.content = state, EmptyState(), QWidget()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.content)
        self._pages.addWidget(self.empty)

    def refresh(self) -> None:
        """Called while the view is shown, if the state has changed since the last call."""
        raise NotImplementedError

    def set_content(self, layout: QLayout, margin: int = MARGIN_PX) -> None:
        layout.setContentsMargins(margin, margin, margin, margin)
        self.content.setLayout(layout)

    def show_content(self) -> None:
        self._pages.setCurrentWidget(self.content)

    def show_empty(self, title: str, message: str, *actions: Action, icon_name: str = "help") -> None:
        self.empty.say(title, message, *actions, icon_name=icon_name)
        self._pages.setCurrentWidget(self.empty)

    def compute(
        self, work: Callable[[], Result], on_result: Callable[[Result], object], key: str = ""
    ) -> None:
        """Does `work` on the results' thread. The latest request with this key wins."""

        def fail(message: str) -> None:
            self.show_empty(
                "This cannot be shown", message, ("Try again", self.state.reload), icon_name="warning"
            )

        def deliver(result: Result) -> None:
            if not key:
                self.show_content()
            on_result(result)

        self.state.compute(self, work, deliver, fail, key)


class Figure(QFrame):
    """One large number, and what it is."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.caption, self.value, self.detail = (
            label(caption.upper(), "caption"),
            label(look="title"),
            label(look="muted"),
        )
        self.setLayout(column(self.caption, self.value, self.detail, spacing=2, margin=14))

    def say(self, value: object, detail: str = "") -> None:
        self.value.setText(str(value))
        self.detail.setText(detail)


class NeedsAnalysis(PanelView):
    """A view of the findings, which offers to analyse while there are none."""

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        again = Button("Analyse again", lambda: analyse(state))
        self._outdated_text = label(wrap=True)
        layout = row(4, self._outdated_text, again, margin=8)
        layout.setStretchFactor(self._outdated_text, 1)
        self.outdated = frame(layout, "tinted")
        self.outdated.hide()

    def refresh(self) -> None:
        if (findings := self.state.findings) is None:
            message = (
                "An analysis learns from gaze which shots interested the participants, finds the topics in "
                "their queries, and annotates the keyframes. It changes no recording."
            )
            title, action, icon_name = "Not analysed yet", "Analyse", "tag"
            if problem := self.state.results.analysis_problem:
                title, action, icon_name = "The saved analysis cannot be opened", "Analyse again", "warning"
                message = f"{problem} Your recordings, verdicts and names are not affected."
            self.show_empty(title, message, (action, lambda: analyse(self.state)), icon_name=icon_name)
        else:
            self.show_findings(findings)
            self.compute(lambda: _why_outdated(findings), self._say_outdated, key="outdated")

    def show_findings(self, findings: "Findings") -> None:
        raise NotImplementedError

    def _say_outdated(self, text: str) -> None:
        self._outdated_text.setText(text)
        self.outdated.setVisible(bool(text))


def _why_outdated(findings: "Findings") -> str:
    request = findings.request
    if findings.data_changed:
        return "Recordings, exclusions or corrections have changed since this analysis."
    if findings.stale:
        return "Judgements have changed since this analysis. Its held-out scores do not use them yet."
    only = ", ".join([*request.participants, *request.topics, *request.conditions])
    return f"This analysis covers only {only}." if only else ""


def combo_box(name: str, *items: str) -> QComboBox:
    """The name is for screen readers."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.addItems(items)
    return box


def card(title: str, *parts: QWidget | QLayout | int | None) -> QFrame:
    return frame(column(label(title, "heading"), *parts, spacing=10, margin=16), "card")
