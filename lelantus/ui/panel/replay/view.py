"""The replay view: whose recording is shown, what is drawn on it, and saving it."""

from dataclasses import fields
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QMenu

from lelantus.progress import Progress
from lelantus.results import Results
from lelantus.results.replay import Replay, trial_title
from lelantus.ui.panel.replay.pictures import Keyframes, ask_for_file, keyframes_of, save_png
from lelantus.ui.panel.replay.screen import Overlays, ReplayScreen
from lelantus.ui.panel.replay.transport import Transport
from lelantus.ui.panel.replay.video import LARGEST_VIDEO, Camera, export_video
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import PanelView, combo_box
from lelantus.ui.widgets import Button, ElidedLabel, clock_text, column, row, set_look

FIRST_PAINT_MS = 300
"""A trial's first results appear a little after it begins."""


class _Loaded(NamedTuple):
    results: Results
    replay: Replay
    keyframes: Keyframes
    people: dict[str, str]
    """By recording id."""
    left_out: set[float]
    """The starts of the trials that the selection does not hold."""


class ReplayView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._loaded: _Loaded | None = None
        self._sought: tuple[str, float] | None = None
        self.screen_view, self.transport = ReplayScreen(), Transport()
        self.transport.moved.connect(self._show_frame)
        self.participant, self.trial = (
            combo_box("Participant"),
            combo_box("Trial"),
        )
        self.participant.activated.connect(lambda: self._load(self.participant.currentData(), asked_for=True))
        self.trial.activated.connect(lambda: self.transport.seek(self.trial.currentData()))
        for box, width_px in ((self.participant, 130), (self.trial, 220)):
            box.setFixedWidth(width_px)
        for box in (self.participant, self.trial, self.transport.speed):
            box.activated.connect(lambda: self.screen_view.setFocus())
        self.switches = {each.name: QCheckBox(each.name.capitalize()) for each in fields(Overlays)}
        for switch in self.switches.values():
            switch.setChecked(True)
            switch.clicked.connect(self._apply_switches)
        self.status, self.save = ElidedLabel(look="muted"), Button("Save", icon_name="save")
        menu = QMenu(self.save)
        menu.addAction("This moment as a picture…", self.save_picture)
        menu.addAction("This trial as a video…", partial(self.save_video, False))
        menu.addAction("The whole recording as a video…", partial(self.save_video, True))
        self.save.setMenu(menu)
        top = row(
            self.participant, self.trial, 4, self.status, *self.switches.values(), 4, self.save, spacing=10
        )
        top.setStretchFactor(self.status, 1)
        self.set_content(column(top, self.screen_view, self.transport, spacing=12), margin=16)
        self.content.setEnabled(False)

    @property
    def replay(self) -> Replay | None:
        return self.transport.replay

    def refresh(self) -> None:
        recording_id = self._sought[0] if self._sought else self.replay.id if self.replay else None
        self._load(recording_id, asked_for=self._sought is not None)

    def seek_to(self, recording_id: str, t_ms: float) -> None:
        """Shows that moment, paused, even if the selection does not hold it."""
        self.transport.pause()
        self._sought = (recording_id, t_ms)
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = self.transport.action_for(event.key(), event.modifiers())
        action() if action else super().keyPressEvent(event)

    def save_picture(self) -> None:
        self.transport.pause()
        loaded, t_ms, title = self._loaded, self.transport.t_ms, "Save this moment"
        if not loaded:
            return
        name = f"{loaded.replay.participant} {clock_text(t_ms / 1000)}"
        if path := ask_for_file(self, title, name, {".png": "Picture"}):
            camera = Camera(loaded.replay, loaded.keyframes, self.screen_view.overlays, t_ms)
            self.state.run(
                title, lambda *_: save_png(camera.image(t_ms), path), lambda _: self._say_saved(path.name)
            )

    def save_video(self, whole: bool) -> None:
        """At the speed that is chosen, with what is switched on."""
        self.transport.pause()
        loaded, speed, title = self._loaded, self.transport.speed.currentData(), "Save a video"
        if not loaded:
            return
        replay, name = loaded.replay, loaded.replay.participant
        start_ms, end_ms = 0.0, replay.end_ms
        if not whole and replay.trials:
            trial = replay.trials[self.trial.currentIndex()]
            start_ms, end_ms, name = trial.start_ms, trial.end_ms, f"{name} {trial_title(trial)}"
        if not (path := ask_for_file(self, title, name, {".mp4": "Video"})):
            return
        camera = Camera(
            replay, loaded.keyframes, self.screen_view.overlays, (start_ms + end_ms) / 2, LARGEST_VIDEO
        )

        def export(results: Results, progress: Progress) -> None:
            results.corpus.refuse_withdrawn()
            export_video(camera, path, start_ms, end_ms, speed, progress)

        self.state.run(title, export, lambda _: self._say_saved(path.name))

    def _load(self, recording_id: str | None, asked_for: bool) -> None:
        self.compute(partial(_read, self.state.results, recording_id, asked_for, self._loaded), self._show)

    def _show(self, loaded: _Loaded | None) -> None:
        before, self._loaded = self._loaded, loaded
        sought, self._sought = self._sought, None
        if loaded is None:
            self.transport.replay = None
            self.show_empty("Nothing to replay", "No recording matches these filters.", icon_name="play")
            return
        replay = loaded.replay
        if replay is not self.replay:
            self.screen_view.set_replay(replay, loaded.keyframes)
        self._fill_choices(loaded)
        if sought and sought[0] == replay.id:
            t_ms = sought[1]
        else:
            t_ms = _starting_ms(
                loaded, self.transport.t_ms if before and before.replay.id == replay.id else None
            )
        self.transport.set_replay(replay, t_ms, loaded.left_out)
        if not self.content.isEnabled() or sought:
            self.content.setEnabled(True)
            self.screen_view.setFocus()

    def _fill_choices(self, loaded: _Loaded) -> None:
        results = loaded.results
        self.participant.clear()
        for recording_id, name in loaded.people.items():
            self.participant.addItem(name, recording_id)
        self.participant.setCurrentIndex(self.participant.findData(loaded.replay.id))
        self.trial.clear()
        conditions = {trial.condition for trial in loaded.replay.trials} - {None}
        for number, trial in enumerate(loaded.replay.trials, 1):
            condition = f" · {trial.condition}" if trial.condition and len(conditions) > 1 else ""
            self.trial.addItem(
                f"{number}. {trial_title(trial)}{condition}",
                min(trial.start_ms + FIRST_PAINT_MS, trial.end_ms),
            )
        self.trial.setVisible(self.trial.count() > 1)
        notes = [
            self.state.collection is None and "No pictures: the collection cannot be opened.",
            results.correction.apply_drift and "Corrected for drift.",
            # The bar above speaks for the selection, which need not hold this recording.
            loaded.replay.kind != results.kind and (loaded.replay.note or "This gaze is real."),
        ]
        self.status.setText(" ".join(note for note in notes if note))
        set_look(self.status, "muted" if self.state.collection is not None else "warning")

    def _show_frame(self) -> None:
        if replay := self.replay:
            self.screen_view.show_frame(replay.frame(self.transport.t_ms), self.transport.playing)
            self.trial.setCurrentIndex(replay.trial_row(self.transport.t_ms) or 0)

    def _apply_switches(self) -> None:
        self.screen_view.overlays = Overlays(**{name: box.isChecked() for name, box in self.switches.items()})
        self.screen_view.update()
        self.screen_view.setFocus()

    def _say_saved(self, name: str) -> None:
        self.status.setText(f"Saved {name}")


def _read(results: Results, wanted_id: str | None, asked_for: bool, before: _Loaded | None) -> _Loaded | None:
    listed, everyone = results.participants, {entry.id: entry.participant for entry in results.corpus.entries}
    people = dict(zip(listed["recording"], listed["participant"], strict=True))
    if asked_for and wanted_id in everyone:
        people[wanted_id] = everyone[wanted_id]
    if not people:
        return None
    analysed = listed.loc[listed["analysed"], "recording"]
    recording_id = wanted_id if wanted_id and wanted_id in people else next(iter([*analysed, *people]))
    if before and before.results.corpus is results.corpus and before.replay.id == recording_id:
        replay = before.replay
    else:
        replay = Replay(results, recording_id)
    trials = results.analysed_trials
    held = set(trials.loc[trials["recording"] == recording_id, "trial_number"])
    left_out = {trial.start_ms for trial in replay.trials if trial.number not in held}
    return _Loaded(results, replay, keyframes_of(results), people, left_out)


def _starting_ms(loaded: _Loaded, present_ms: float | None) -> float:
    """The present moment stays, unless it lies in a trial that the selection has left out."""
    replay = loaded.replay
    held = [trial for trial in replay.trials if trial.start_ms not in loaded.left_out]
    if present_ms is not None:
        trial = replay.frame(present_ms).trial
        if not held or trial is None or trial in held:
            return present_ms
    return next((min(trial.start_ms + FIRST_PAINT_MS, trial.end_ms) for trial in held or replay.trials), 0.0)
