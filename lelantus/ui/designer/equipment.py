"""The tracker and the tracked screen."""

from typing import cast

from pydantic import ValidationError
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QCheckBox, QListWidget

from lelantus.study.draft import Draft, blank
from lelantus.ui.background import Job
from lelantus.ui.designer.fields import Form, optional, tell
from lelantus.ui.designer.page import Page, card
from lelantus.ui.screens import find_screen, measure_screen
from lelantus.ui.widgets import Button, column, frame, label, set_look
from tracker.sources.create import discover
from tracker.sources.settings import ChannelSettings, Found, TrackerSettings

TRACKERS = {
    "tobii": "Tobii Pro",
    "gazepoint": "Gazepoint",
    "lsl": "Lab Streaming Layer (LSL)",
    "mouse": "Mouse pointer (not eye tracking)",
    "replay": "Replay of a file (not eye tracking)",
}
SETTINGS_OF = {
    "tobii": {"address", "rate_hz"},
    "gazepoint": {"address", "rate_hz"},
    "lsl": {"host", "stream", "preset", "rate_hz"},
    "replay": {"file"},
}
ADDRESS_HINTS = {
    "tobii": "The only Tobii found, or a serial number or tet-tcp://…",
    "gazepoint": "This computer",
}
PRESETS = {
    None: "Recognise it",
    "tobii-pro": "App-TobiiPro",
    "titta": "TittaLSL",
    "gazepoint": "Gazepoint",
    "eyelink": "EyeLink",
}
CHANNELS = {
    "x": "Both eyes: x",
    "y": "Both eyes: y",
    "valid": "Both eyes: valid",
    **{
        f"{eye}_{part}": f"{eye.capitalize()} eye: {part}"
        for eye in ("left", "right")
        for part in ("x", "y", "valid", "pupil")
    },
}
SHAPE_TOLERANCE = 0.05


class TrackerPage(Page):
    title, icon_name = "Tracker", "eye"
    summary = "The study uses this tracker and never another. It need not be connected while you design."
    keys = ("tracker",)

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._job: Job | None = None
        self._found: list[Found] = []
        self._kind = draft.values["tracker"]["name"]
        form = self._form = Form(draft, "tracker")
        self._find = Button("Look for it", self._discover, icon_name="search")
        kinds = form.choice("name", "Tracker", TRACKERS, "", self._find)
        kinds.setPlaceholderText("Choose a tracker")
        kinds.activated.connect(lambda: self._start_afresh())
        self._status, self._list = label(wrap=True), QListWidget()
        self._list.setAccessibleName("Trackers found")
        self._list.setFixedHeight(100)
        self._list.currentRowChanged.connect(self._pick)
        self._search_row = form.add_row("", frame(column(self._list, self._status)))
        self._address = form.line("address", "Address", parse=optional)
        form.line("host", "Sending computer", parse=optional).setPlaceholderText("This computer")
        form.line("stream", "Stream", parse=optional).setPlaceholderText("The only gaze stream")
        form.choice("preset", "Sending program", PRESETS)
        form.number("rate_hz", "Sampling rate", "Hz").setPlaceholderText("As it is")
        form.path("file", "File to replay", "A recording, or a tracker's own export.", folder=False)
        form.check("publish_markers", "Publish events as an LSL marker stream, for EEG")
        self._manual = QCheckBox("Map the channels by hand")
        self._manual.clicked.connect(
            lambda on: draft.set(("tracker", "channels"), blank(ChannelSettings) if on else None)
        )
        hint = label(
            "For a sender that is not recognised. Give a label, or a position counted from 0.", "muted"
        )
        self._channels = _channel_form(draft)
        self._mapping = card("Channels", self._manual, hint, self._channels)
        self.lay_out(card("Connection", form), self._mapping)
        self._say("", "")

    def refresh(self) -> None:
        tracker = self.draft.values["tracker"]
        self._form.refresh()
        for name in set().union(*SETTINGS_OF.values()):
            # What was set by hand stays on view, also where this tracker has no use for it.
            self._form.show_rows(
                name in SETTINGS_OF.get(tracker["name"], ()) or tracker[name] is not None, name
            )
        self._address.setPlaceholderText(ADDRESS_HINTS.get(tracker["name"], ""))
        self._find.setVisible(tracker["name"] in ("tobii", "gazepoint", "lsl"))
        self._mapping.setVisible(tracker["name"] == "lsl")
        self._manual.setChecked(tracker["channels"] is not None)
        self._channels.setVisible(tracker["channels"] is not None)
        if tracker["channels"] is not None:
            self._channels.refresh()

    def _start_afresh(self) -> None:
        """One tracker's address means nothing to another."""
        tracker = self.draft.values["tracker"]
        if tracker["name"] != self._kind:
            self._kind = tracker["name"]
            self._stop_search()
            kept = {name: tracker[name] for name in ("name", "publish_markers")}
            self.draft.set(("tracker",), blank(TrackerSettings, **kept))

    def _stop_search(self) -> None:
        if self._job:
            self._job.cancel()
        self._found = []
        self._list.clear()
        self._say("", "")

    def _discover(self) -> None:
        self._stop_search()
        try:
            settings = TrackerSettings.model_validate(self.draft.values["tracker"])
        except ValidationError:
            self._say("Correct the settings below first.", "bad")
            return
        self._say("Looking…", "muted")
        self._job = Job(self, lambda _: discover(settings), self._offer, lambda text: self._say(text, "bad"))

    def _offer(self, found: list[Found]) -> None:
        self._found = found
        self._list.addItems([each.label for each in found])
        if found:
            self._say("Choose one.", "muted")
        else:
            self._say(
                "None was found. Check that it is connected and that its software is running.", "warning"
            )
        if len(found) == 1:
            self._list.setCurrentRow(0)

    def _pick(self, at: int) -> None:
        if 0 <= at < len(self._found):
            found = self._found[at]
            identity = found.settings.model_dump(include={"address", "stream"})
            self.draft.set(("tracker",), self.draft.values["tracker"] | identity)
            self._say(
                found.problem or "Found. The study will use this one.", "bad" if found.problem else "good"
            )

    def _say(self, text: str, look: str) -> None:
        set_look(self._status, look)
        self._status.setText(text)
        self._list.setVisible(bool(self._found))
        for widget in self._search_row:
            widget.setVisible(bool(text))


def _channel_form(draft: Draft) -> Form:
    form = Form(draft, "tracker", "channels")
    for name, title in CHANNELS.items():
        form.line(name, title, parse=lambda text: int(text) if text.strip().isdecimal() else optional(text))
    form.choice("unit", "Gaze is in", {"fraction": "Fractions of the screen, 0 to 1", "pixels": "Pixels"})
    form.choice("origin", "Counted from", {"top-left": "The top left", "bottom-left": "The bottom left"})
    form.number("missing", "Value for lost gaze").setPlaceholderText("None")
    form.line("pupil_unit", "Unit of pupil size", parse=optional)
    return form


class ScreenPage(Page):
    title, icon_name = "Screen", "screen"
    summary = "The screen that the tracker watches. Its size and distance turn gaze into degrees."
    keys = ("screen_name", "theme", "screen")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._which, self._size = Form(draft), Form(draft, "screen")
        measure = Button("Fill in its size", self._measure)
        self._screens = self._which.choice("screen_name", "Participant's screen", {}, "", measure)
        self._screens.activated.connect(lambda: self._measure())
        hint = "The same for every participant, since brightness changes the size of the pupils."
        self._which.choice("theme", "Colours", {"light": "Light", "dark": "Dark"}, hint)
        self._size.number("width_px", "Width in pixels", "px")
        self._size.number("height_px", "Height in pixels", "px")
        hint = "Of the picture, without the frame. Systems can misreport this, so check it with a ruler."
        self._size.number("width_mm", "Width", "mm")
        self._size.number("height_mm", "Height", "mm", hint)
        self._size.number("distance_mm", "Distance to the eyes", "mm")
        self._warning = label(look="alert", wrap=True)
        self.lay_out(card("Display", self._which), card("Geometry", self._size, self._warning))
        app = cast(QGuiApplication, QApplication.instance())
        app.screenAdded.connect(self._list_screens)
        app.screenRemoved.connect(self._list_screens)
        self._list_screens()
        if draft.study is None:
            self._measure()

    def refresh(self) -> None:
        self._which.refresh()
        self._size.refresh()
        size, odd = self.draft.values["screen"], False
        if not any(key[0] == "screen" for key in self.draft.problems):
            shape = size["width_px"] / size["height_px"] * size["height_mm"] / size["width_mm"]
            odd = abs(shape - 1) > SHAPE_TOLERANCE
        tell(self._warning, "The sizes in pixels and in millimetres have different shapes. Check both." * odd)

    def _list_screens(self, *_: object) -> None:
        chosen = self.draft.values["screen_name"]
        self._screens.clear()
        self._screens.addItem("The main screen", None)
        for screen in QApplication.screens():
            if screen.name():
                size = measure_screen(screen)
                self._screens.addItem(f"{screen.name()} ({size.width_px} × {size.height_px})", screen.name())
        if chosen and self._screens.findData(chosen) < 0:
            self._screens.addItem(f"{chosen} (not connected)", chosen)
        self._which.refresh()

    def _measure(self) -> None:
        name = self.draft.values["screen_name"]
        if name is None or name in [screen.name() for screen in QApplication.screens()]:
            size = measure_screen(find_screen(name)).model_dump(exclude={"distance_mm"})
            self.draft.set(("screen",), self.draft.values["screen"] | {key: round(size[key]) for key in size})
