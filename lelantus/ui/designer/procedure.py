"""What a participant goes through around the topics: texts, calibration and questionnaires."""

from typing import Any

from PySide6.QtWidgets import QTabBar

from lelantus.study.draft import Draft, blank
from lelantus.study.protocol import Key, Question
from lelantus.study.texts import SUGGESTED_QUESTIONS
from lelantus.ui.designer.fields import Form
from lelantus.ui.designer.page import EntryList, Page, card
from lelantus.ui.widgets import Button, column, frame, row
from tracker.fixations import DetectorSettings

MOMENTS = {"before": "Before the first topic", "after_topic": "After each topic", "end": "At the end"}


class TextsPage(Page):
    title, icon_name = "Texts and tutorial", "edit"
    summary = "What participants read, in the order in which they meet it."
    keys = ("consent", "instructions", "tutorial", "thanks")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        opening, self._tutorial, closing = self._forms = Form(draft), Form(draft, "tutorial"), Form(draft)
        hint = (
            "Nothing is stored unless they agree. Add what your ethics approval asks for, such as a contact."
        )
        opening.text("consent", "Consent", 11, hint)
        opening.text("instructions", "Instructions", 6)
        self._tutorial.check(
            "enabled", "Begin with a practice search", "It is marked, and left out of the results."
        )
        self._tutorial.text("text", "Practice task", 2)
        self._tutorial.number("time_s", "Time for practice", "minutes", scale=60)
        closing.text("thanks", "Thanks", 2)
        self.lay_out(
            card("At the start", opening), card("Tutorial", self._tutorial), card("At the end", closing)
        )

    def refresh(self) -> None:
        for form in self._forms:
            form.refresh()
        flawed = any(key[0] == "tutorial" for key in self.draft.problems)
        self._tutorial.show_rows(self.draft.values["tutorial"]["enabled"] or flawed, "text", "time_s")


class CalibrationPage(Page):
    title, icon_name = "Calibration", "target"
    summary = "With every tracker, the accuracy of each participant is measured before they begin."
    keys = ("calibration", "detector")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._forms = (
            Form(draft, "calibration"),
            Form(draft, "calibration", "limits"),
            Form(draft, "detector"),
        )
        procedure, limits, detector = self._forms
        procedure.choice("points", "Points", {5: "5 (quickest)", 9: "9", 13: "13 (best in the corners)"})
        procedure.check("drift_check", "Check for drift between topics")
        limits.number("accuracy_deg", "Mean error", "degrees at most")
        limits.number("point_accuracy_deg", "Error at the worst point", "degrees at most")
        limits.number("rms_s2s_deg", "Noise (RMS-S2S)", "degrees at most")
        hint = "Going on beyond one of these limits takes an override, which is logged."
        limits.number("data_loss", "Samples lost", "% at most", hint, scale=0.01)
        methods = {"adaptive": "Adaptive (recommended)", "ivt": "I-VT (velocity)", "idt": "I-DT (dispersion)"}
        detector.choice(
            "method", "Method", methods, "Fixations can be derived again later with other settings."
        )
        for name, field in DetectorSettings.model_fields.items():
            if name != "method":
                detector.number(name, field.title or name, hint=field.description or "")
        self.lay_out(card("Procedure", procedure), card("Good enough", limits), card("Fixations", detector))

    def refresh(self) -> None:
        for form in self._forms:
            form.refresh()
        for method, name in (("ivt", "velocity_deg_s"), ("idt", "dispersion_deg")):
            wanted = (
                self.draft.values["detector"]["method"] == method or ("detector", name) in self.draft.problems
            )
            self._forms[2].show_rows(wanted, name)


class QuestionnairesPage(Page):
    title, icon_name = "Questionnaires", "help"
    summary = "Short questions, answered on the participant's screen. They are optional."
    keys = ("questionnaires",)

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._tabs = QTabBar(expanding=False, drawBase=False)
        self._lists = [self._questionnaire(moment) for moment in MOMENTS]
        for title in MOMENTS.values():
            self._tabs.addTab(title)
        self._tabs.currentChanged.connect(lambda: self.refresh())
        top = row(self._tabs, None, Button("Add suggested questions", self._suggest))
        self.lay_out(frame(column(top, *self._lists, spacing=14, margin=16), "card"))

    def refresh(self) -> None:
        for at, (questions, (moment, title)) in enumerate(zip(self._lists, MOMENTS.items(), strict=True)):
            questions.refresh()
            questions.setVisible(at == self._tabs.currentIndex())
            self._tabs.setTabText(at, f"{title} ({len(self.draft.values['questionnaires'][moment])})")

    def reveal(self, key: Key) -> None:
        at = list(MOMENTS).index(str(key[1]))
        self._tabs.setCurrentIndex(at)
        self._lists[at].reveal(key)

    def _suggest(self) -> None:
        questions = self._lists[self._tabs.currentIndex()]
        ids = {question["id"] for question in self.draft.get(questions.key)}
        suggested = SUGGESTED_QUESTIONS[str(questions.key[1])]
        if new := [blank(Question, **each) for each in suggested if each["id"] not in ids]:
            questions.add(*new)

    def _questionnaire(self, moment: str) -> EntryList:
        draft, key = self.draft, ("questionnaires", moment)
        questions = EntryList(
            draft,
            key,
            "question",
            lambda: blank(Question, id=draft.free_id(key)),
            lambda question: question["text"] or "New question",
        )
        form = questions.form
        form.text("text", "Question", 2)
        kinds = form.choice(
            "kind", "Answered by", {"scale": "A scale", "choice": "A choice", "text": "Free text"}
        )
        form.choice("points", "Points", {points: f"1 to {points}" for points in range(2, 12)})
        form.line("low", "Lowest means")
        form.line("high", "Highest means")
        form.text("choices", "Choices", 4, "One a line.", as_list=True)
        form.check("required", "An answer is required")
        form.line("id", "Id", "Names its column in exports.")

        def show_what_applies(question: dict[str, Any]) -> None:
            form.show_rows(question["kind"] == "scale", "points", "low", "high")
            form.show_rows(question["kind"] == "choice", "choices")

        def drop_choices() -> None:
            if kinds.currentData() != "choice":
                draft.set((*form.prefix, "choices"), [])

        questions.on_selected = show_what_applies
        kinds.activated.connect(drop_choices)
        return questions
