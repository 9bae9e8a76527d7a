"""What has changed since the first participant, and the reason for the next change."""

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from lelantus.study import Study
from lelantus.study.amendments import Amendment
from lelantus.study.draft import Draft
from lelantus.ui.background import Job
from lelantus.ui.designer.page import Page, card
from lelantus.ui.widgets import Button, column, label, row


class AmendmentsPage(Page):
    title, icon_name = "Amendments", "undo"
    summary = "The first recording freezes the settings and the collection. Later changes are logged here."
    keys = ()

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._log, self._material = label(wrap=True), label(wrap=True)
        self._take = QCheckBox("Let later participants search it")
        self._take.clicked.connect(draft.take_new_material)
        self._offer = card("New material", self._material, self._take)
        self.lay_out(self._offer, card("Log", self._log))
        self._offer.hide()

    def refresh(self) -> None:
        self._take.setChecked(self.draft.new_material)
        study = self.draft.study
        if study is None:
            self._log.setText("Nothing is frozen yet, so you can change everything freely.")
        else:
            Job(self, lambda _: _read(study), self._show, self._log.setText)

    def _show(self, found: tuple[str, list[str]]) -> None:
        log, material = found
        self._log.setText(log)
        self._material.setText(
            f"Participants search the collection as it was frozen. Since then, {''.join(material)}."
        )
        self._offer.setVisible(bool(material))


def _read(study: Study) -> tuple[str, list[str]]:
    if not study.frozen:
        return "Nobody has been recorded yet, so you can change everything freely.", []
    entries = [_entry(amendment) for amendment in study.amendments()]
    if by_hand := study.changes():
        entries.append("\n".join(["Edited by hand. Save to give a reason.", *by_hand]))
    return "\n\n".join(entries) or "Nothing has changed since the first recording.", study.new_material()


def _entry(amendment: Amendment) -> str:
    since = amendment.first_participant or "the next participant"
    changes = [f"  •  {change}" for change in amendment.changes]
    return "\n".join([f"{amendment.time:%Y-%m-%d %H:%M}, from {since} on: {amendment.reason}", *changes])


class ReasonDialog(QDialog):
    def __init__(self, parent: QWidget, changes: list[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Amend the study")
        shown = QPlainTextEdit()
        shown.setPlainText("\n".join(changes))
        shown.setReadOnly(True)
        self.reason = QLineEdit()
        self.reason.setAccessibleName("Reason")
        self.reason.setPlaceholderText("Why is this needed?")
        amend = Button("Save amendment", self.accept, look="primary")
        amend.setEnabled(False)
        amend.setDefault(True)
        self.reason.textChanged.connect(lambda text: amend.setEnabled(bool(text.strip())))
        explanation = (
            "These changes apply from the next participant on. The report shows them with your reason."
        )
        self.setLayout(
            column(
                label("Participants have been recorded", "heading"),
                label(explanation, "muted", wrap=True),
                shown,
                self.reason,
                row(None, amend, Button("Cancel", self.reject)),
                spacing=10,
                margin=20,
            )
        )
        self.resize(560, 340)
        self.reason.setFocus()
