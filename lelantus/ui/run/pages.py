"""The pages that a participant reads and answers."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QGridLayout,
    QLabel,
    QLineEdit,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from lelantus.session.geometry import TOOLBAR_PX
from lelantus.session.task import Features, Task
from lelantus.study.protocol import Question
from lelantus.study.run import Run
from lelantus.study.texts import FLASHING, LESSONS
from lelantus.ui.thumbnails import load_image_file
from lelantus.ui.widgets import Button, Part, clock_text, column, frame, label, row

CONSOLE_KEY = "Ctrl+Shift+E"
TEXT_WIDTH_PX = 780
EXAMPLE_PX = QSize(220, 160)
EXAMPLES_PER_ROW = 3
LARGE_TYPE = """
QLabel[look="title"] { font-size: 28px; }
QLabel[look="large"], QRadioButton, QLineEdit { font-size: 17px; }
QLabel[look="heading"], QLabel[look="alert"] { font-size: 17px; }
QPushButton { font-size: 15px; padding: 10px 22px; }
"""


class Page(QFrame):
    """It holds the keyboard's focus itself, so that no stray key presses a button."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "plain")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStyleSheet(LARGE_TYPE)

    def refresh(self) -> None:
        """Called at every frame while the page is on view."""


class CardPage(Page):
    def __init__(self, title: str, *parts: Part, buttons: tuple[Button, ...] = ()) -> None:
        super().__init__()
        self.title = label(title, "title", wrap=True)
        actions = (10, row(None, *buttons, spacing=12)) if buttons else ()
        card = frame(column(self.title, *parts, *actions, spacing=18, margin=40), "card")
        card.setFixedWidth(TEXT_WIDTH_PX)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(frame(column(None, row(None, card, None), None, margin=16), "plain"))
        self.setLayout(column(TOOLBAR_PX, scroller, TOOLBAR_PX // 2))


def paragraph(text: str) -> QLabel:
    return label(text, "large", wrap=True)


def primary(text: str, on_click: Callable[[], object]) -> Button:
    return Button(text, on_click, look="primary")


def page_for(run: Run) -> Page:
    step, protocol = run.step, run.protocol
    if step.kind == "consent":
        buttons = (Button("I do not agree", run.stop), primary("I agree", run.proceed))
        flashes = any(task.features.rsvp for task in run.enrolment.tasks)
        warning = [label(FLASHING, "alert", wrap=True)] if flashes else []
        return CardPage("Your consent", paragraph(protocol.consent), *warning, buttons=buttons)
    if step.kind == "welcome_back":
        text = (
            f"You are participant {run.enrolment.header.participant}. If not, tell the experimenter.\n\n"
            "You will go on where you left off. Your gaze and actions will be stored again, as you agreed."
        )
        return CardPage("Welcome back", paragraph(text), buttons=(primary("Continue", run.proceed),))
    if step.kind == "instructions":
        onward = primary("Continue", run.proceed)
        return CardPage("What to do", paragraph(protocol.instructions), buttons=(onward,))
    if step.kind == "questions":
        return QuestionsPage(run)
    if step.kind == "topic" and step.task:
        return _topic_page(run, step.task)
    if step.kind == "over":
        return _last_page(run)
    return CardPage("One moment", paragraph("Saving…" if step.kind == "saving" else "Getting ready…"))


def _topic_page(run: Run, task: Task) -> Page:
    topics = [each for each in run.enrolment.tasks if not each.tutorial]
    title = "Practice" if task.tutorial else f"Topic {topics.index(task) + 1} of {len(topics)}"
    pictures = []
    for path in task.examples:
        image = load_image_file(str(path)).image.scaled(
            EXAMPLE_PX, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        pictures.append(QLabel(pixmap=QPixmap.fromImage(image)))
    starts = range(0, len(pictures), EXAMPLES_PER_ROW)
    rows = [row(*pictures[start : start + EXAMPLES_PER_ROW], None, spacing=12) for start in starts]
    time = f"You have {clock_text(math.ceil(run.time_left_s(task)))}. The clock runs once you press Start."
    lessons = [_lessons(task.features)] if task.tutorial else []
    parts: list[Part] = [paragraph(task.text), *rows, *lessons, label(time, "muted")]
    return CardPage(title, *parts, buttons=(primary("Start", run.proceed),))


def _lessons(features: Features) -> QFrame:
    table = QGridLayout()
    table.setContentsMargins(20, 16, 20, 16)
    table.setHorizontalSpacing(28)
    table.setVerticalSpacing(8)
    table.setColumnStretch(1, 1)
    for line, (means, effect, feature) in enumerate(LESSONS):
        if feature is None or getattr(features, feature):
            table.addWidget(label(means, "heading"), line, 0)
            table.addWidget(label(effect, "large"), line, 1)
    return frame(table, "tinted")


def _last_page(run: Run) -> Page:
    code = run.enrolment.header.participant
    title, text = {
        "finished": ("Thank you", f"{run.protocol.thanks}\n\nYour code is {code}."),
        "stopped": (
            "You have stopped",
            f"Recording has ended. To have your record deleted, give the experimenter your code, {code}.",
        ),
        "declined": ("Nothing was recorded", "Thank you for your time. Please tell the experimenter."),
        "interrupted": ("The study is interrupted", f"It can be continued later. Your code is {code}."),
    }[run.outcome or "interrupted"]
    return CardPage(title, paragraph(text), label(f"Experimenter: press {CONSOLE_KEY}.", "muted"))


class QuestionsPage(CardPage):
    def __init__(self, run: Run) -> None:
        self._step = step = run.step
        self.fields = {question.id: _Field(question) for question in step.questions}
        self._go_on = primary("Continue", lambda: run.answer(self._answers()))
        self._missing = label(look="muted")
        titles = {"before": "About you", "after_topic": "About that topic", "end": "Last questions"}
        super().__init__(
            titles[step.questionnaire], *self.fields.values(), self._missing, buttons=(self._go_on,)
        )
        self.refresh()

    def refresh(self) -> None:
        count = len(self._step.unanswered(self._answers()))
        self._go_on.setEnabled(not count)
        self._missing.setText(f"{count} left to answer." if count else " ")

    def _answers(self) -> dict[str, int | str | None]:
        return {name: field.value() for name, field in self.fields.items()}


class _Field(QWidget):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self._values = range(1, question.points + 1) if question.kind == "scale" else question.choices
        self._group, self._line = QButtonGroup(self), None
        options = [QRadioButton(str(value).replace("&", "&&")) for value in self._values]
        for index, option in enumerate(options):
            self._group.addButton(option, index)
        answer: Part
        if question.kind == "text":
            answer = self._line = QLineEdit()
            answer.setAccessibleName(question.text)
        elif question.kind == "choice":
            answer = column(*options)
        else:
            spread = [part for option in options for part in (None, option)][1:]
            ends = row(label(question.low, "muted"), None, label(question.high, "muted"))
            answer = column(row(*spread), ends, spacing=4)
        text = question.text if question.required else f"{question.text} (optional)"
        self.setLayout(column(6, label(text, "heading", wrap=True), answer, spacing=10))

    def value(self) -> int | str | None:
        if self._line:
            return self._line.text().strip() or None
        return self._values[self._group.checkedId()] if self._group.checkedButton() else None


class PausePage(CardPage):
    def __init__(self, run: Run) -> None:
        self._run = run
        self._text, self._detail = paragraph(""), label(look="muted", wrap=True)
        super().__init__("Paused", self._text, self._detail)

    def refresh(self) -> None:
        parts = [message.partition("\n") for message in self._run.curtain]
        clock = ["The clock is stopped, so you lose no time."] if self._run.session else []
        self._text.setText("\n\n".join([*(text for text, _, _ in parts), *clock]))
        self._detail.setText("\n".join(detail for _, _, detail in parts if detail))
        self._detail.setVisible(bool(self._detail.text()))


def stop_page(run: Run) -> Page:
    text = "You may stop without giving a reason. If you do, the study ends here and cannot be continued."
    buttons = (
        Button("Stop for good", run.stop, look="danger"),
        primary("Go on with the study", lambda: run.set_pause("stopping", False)),
    )
    return CardPage("Stop taking part?", paragraph(text), buttons=buttons)
