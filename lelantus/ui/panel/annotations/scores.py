"""How good the annotations are: by topic, and on held-out participants beside the baselines."""

import pandas as pd
from PySide6.QtWidgets import QComboBox, QScrollArea

from analysis.interest import evaluation
from lelantus.ui.panel.annotations.sheet import Sheet
from lelantus.ui.panel.tables import Column, FrameTable, percent, whole
from lelantus.ui.panel.view import combo_box
from lelantus.ui.widgets import column, frame, label, row

BY_TOPIC: dict[str, Column | str] = {
    "label": "Topic",
    "annotations": "Annotated shots",
    "precision": Column("Right", percent, "By the true labels. A shot that is not judged counts as wrong."),
    "unsubmitted": Column("Added by gaze", tip="Annotated shots that nobody submitted"),
    "unsubmitted_precision": Column("Right among those", percent),
}
HELD_OUT: dict[str, Column | str] = {
    "model": "Model",
    "average_precision": Column(
        "Average precision", tip="Of the shots that were looked at, ranked by the model"
    ),
    "precision": Column("Precision", percent, "Share of the chosen shots that are right"),
    "recall": Column("Recall", percent, "Share of the right shots that were chosen"),
    "f1": "F1",
    "accuracy": Column("Accuracy", percent),
    "chance": Column("Guessing", percent, "The precision of choosing at random"),
    "chosen": Column("Shots chosen", whole),
}
MODELS = {
    evaluation.WITH_CONTENT: "Lelantus's interest model, with the keyframes' content",
    evaluation.DEFAULT: "Lelantus's interest model",
    evaluation.PAPER: "The gaze paper's SVM",
    evaluation.DWELL: "Baseline: a dwell threshold",
    evaluation.CLICKS: "Baseline: clicks only",
    "submissions only": "Baseline: submissions only",
    "saved model": "The saved model",
}
TARGETS = {
    "truth": "Finding the truly relevant shots",
    "submissions": "Predicting what people submit",
    "others' submissions": "Finding what others submitted",
}
CONDITIONS = {
    evaluation.ALL: "from all gaze",
    evaluation.NO_AIMING: "without the looks that aim a click",
    evaluation.UNSUBMITTED: "among shots that nobody submitted",
    "submissions known": "from gaze and submissions",
}


class ScoresPage(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self._scores = pd.DataFrame()
        self.by_topic, self.held_out = (
            FrameTable(BY_TOPIC, "By topic"),
            FrameTable(HELD_OUT, "Held-out scores"),
        )
        self.held_out.placeholder = "Held-out scores need submissions from at least two participants."
        self.test, self.notes = combo_box("Test"), label(look="muted", wrap=True)
        self.test.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.test.activated.connect(self._show_test)
        explanation = (
            "Each model is trained on some participants and scored on the others, so these say what to "
            "expect with new people. They cover the whole analysis, whatever the filters."
        )
        layout = column(
            *(12, row(label("On held-out participants", "heading"), None, self.test)),
            *(label(explanation, "muted", wrap=True), self.held_out),
            *(12, label("By topic", "heading"), self.by_topic, 6, self.notes, None),
        )
        self.setWidgetResizable(True)
        self.setWidget(frame(layout))

    def fill(self, sheet: Sheet) -> None:
        scores, before = sheet.findings.evaluation, self.test.currentText()
        tests = [
            f"{TARGETS[against]}, {CONDITIONS[condition]}"
            for against, condition in zip(scores["against"], scores["condition"], strict=True)
        ]
        self._scores = scores.assign(test=tests, model=scores["model"].map(MODELS))
        self.test.clear()
        self.test.addItems(
            sorted(dict.fromkeys(tests), key=lambda test: not test.startswith(TARGETS["truth"]))
        )
        self.test.setCurrentText(before)
        self.test.setVisible(bool(tests))
        self._show_test()
        self.by_topic.set_frame(sheet.summary)
        self.by_topic.fit_rows(50)
        self.notes.setText("\n".join(sheet.notes))

    def _show_test(self) -> None:
        self.held_out.set_frame(self._scores[self._scores["test"] == self.test.currentText()])
        self.held_out.fit_rows(10)
