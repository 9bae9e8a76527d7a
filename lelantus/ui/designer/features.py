"""A condition's switches: a preset, and a tab for each group of them."""

import re

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy, QTabWidget

from lelantus.session.task import GROUPS, PRESET_TITLES, Features
from lelantus.study.draft import Draft
from lelantus.study.protocol import Key
from lelantus.study.topics import free_id
from lelantus.ui.designer.fields import Choice, Form
from lelantus.ui.widgets import column, frame, label, row

PRESET_NOTES = {
    "standard": "The simple window, with the best ranking that the collection allows.",
    "lelantus": "The simple window, with plain text search and MPEG-7 similarity.",
    "informedia": "Filters, best-of sets, RSVP and manual browsing, on fusion without embeddings.",
    "everything": "Every tool, and gaze assistance.",
}
FLASHING = "Under 200 ms is a risk in photosensitive epilepsy. The consent page warns of flashing."


class FeaturesEditor(QTabWidget):
    """`preset` is for the page to place."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.currentChanged.connect(self.updateGeometry)
        self._draft = draft
        self._key: Key = ("conditions", 0, "features")
        self._choice, self._note = Choice(), label(look="muted", wrap=True)
        self._choice.setAccessibleName("Preset")
        for preset, title in PRESET_TITLES.items():
            self._choice.addItem(title, preset)
        self._choice.activated.connect(self._take_preset)
        self.preset = frame(column(row(self._choice, None), self._note, spacing=4))
        self._forms: dict[str, tuple[Form, Form]] = {}
        for group, names in GROUPS.items():
            switches, values = self._forms[group] = (
                Form(draft, label_width_px=0),
                Form(draft, label_width_px=130),
            )
            for name in names:
                switches.check(name, Features.model_fields[name].description or name)
            self.addTab(frame(column(switches, values, None, margin=6)), group)
        browsing, ranking = self._forms["Browsing"][1], self._forms["Ranking"][1]
        browsing.number("tile_px", "Tile width", "px")
        browsing.number("rsvp_start_ms", "RSVP starts at", "ms a frame")
        browsing.number("rsvp_fastest_ms", "RSVP at its fastest", "ms a frame", FLASHING)
        browsing.number("rsvp_reaction_ms", "A mark reaches back", "ms")
        ranking.text(
            "translation_models", "Translate queries with", 1, "Models' names, one a line.", as_list=True
        )

    def hasHeightForWidth(self) -> bool:
        """Otherwise every tab would be as tall as the tallest is at its narrowest."""
        return False

    def sizeHint(self) -> QSize:
        page = self.currentWidget()
        return QSize(0, self.tabBar().sizeHint().height() + page.sizeHint().height()) if page else QSize()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_condition(self, key: Key) -> None:
        self._key, values = key, self._draft.get(key)
        preset = _values_of(values["preset"])
        for tab, (group, forms) in enumerate(self._forms.items()):
            for form in forms:
                form.prefix = key
                form.refresh()
            switched_on = sum(bool(values[name]) for name in GROUPS[group] if name != "gaze_evidence")
            self.setTabText(tab, f"{group} ({switched_on})")
        self._forms["Browsing"][1].show_rows(
            values["rsvp"], "rsvp_start_ms", "rsvp_fastest_ms", "rsvp_reaction_ms"
        )
        self._choice.setCurrentIndex(self._choice.findData(values["preset"]))
        changed = sum(values[name] != preset[name] for names in GROUPS.values() for name in names)
        switches = f" You have changed {changed} switch{'es' * (changed > 1)}." if changed else ""
        self._note.setText(PRESET_NOTES[values["preset"]] + switches)

    def reveal(self, key: Key) -> None:
        for tab, forms in enumerate(self._forms.values()):
            if any(part in form.fields for form in forms for part in key[3:4]):
                self.setCurrentIndex(tab)

    def _take_preset(self) -> None:
        """It sets every switch, and leaves the numbers as they are."""
        preset = _values_of(self._choice.currentData())
        taken = {name: value for name, value in preset.items() if isinstance(value, bool) or name == "preset"}
        before = self._draft.get(self._key)
        self._draft.set(self._key, before | taken)
        self._rename(before["preset"], self._choice.currentData())

    def _rename(self, before: str, preset: str) -> None:
        """Results go by the name, so one that the user did not choose must not speak of another preset."""
        key = (*self._key[:-1], "name")
        name, names = self._draft.get(key), [each["name"] for each in self._draft.values["conditions"]]
        is_automatic = re.fullmatch(rf"{before}( \d+)?|condition \d+", name)
        has_recordings = self._draft.study and self._draft.study.frozen
        if preset != before and is_automatic and not has_recordings:
            self._draft.set(key, free_id(names, f"{preset} ") if preset in names else preset)


def _values_of(preset: str) -> dict[str, object]:
    return Features.model_validate({"preset": preset}).model_dump(mode="json")
