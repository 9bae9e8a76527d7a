import shutil
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QTabBar,
    QWidget,
)

from lelantus.collection.ingest import ingest
from lelantus.study import Study
from lelantus.ui.designer import DesignerWindow
from lelantus.ui.screens import measure_screen
from tests.sources.gazepoint_server import GazepointServer
from tests.sources.lsl_sender import LslSender
from tests.study.making import changed, make_collection, make_pictures, make_study, take_part


class Experimenter:
    """Uses the window by what it shows: page titles, field titles and buttons."""

    def __init__(self, qtbot, monkeypatch, window):
        self.qtbot, self.monkeypatch, self.window = qtbot, monkeypatch, window

    def go(self, title):
        pages = self.window.navigation
        pages.setCurrentItem(pages.findItems(title, Qt.MatchFlag.MatchExactly)[0])

    def field(self, title, within=None):
        widgets = (within or self.window).findChildren(QWidget)
        (found,) = [each for each in widgets if each.accessibleName() == title and each.isVisible()]
        return found

    def type(self, title, text, within=None):
        editor = self.field(title, within)
        editor.selectAll()
        self.qtbot.keyClick(editor, Qt.Key.Key_Delete)
        for number, line in enumerate(text.split("\n")):
            if number:
                self.qtbot.keyClick(editor, Qt.Key.Key_Return)
            self.qtbot.keyClicks(editor, line)

    def choose(self, title, option):
        box = self.field(title)
        assert isinstance(box, QComboBox)
        box.setCurrentIndex(box.findText(option, Qt.MatchFlag.MatchStartsWith))
        box.activated.emit(box.currentIndex())

    def click(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        names = [(each, (each.text().replace("&", ""), each.accessibleName())) for each in buttons]
        (button,) = [each for each, known_as in names if text in known_as and each.isVisible()]
        button.click()

    def open_tab(self, index):
        (tabs,) = [each for each in self.window.findChildren(QTabBar) if each.isVisible()]
        tabs.setCurrentIndex(index)

    def will_pick(self, path):
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        self.monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        self.monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))

    def will_answer(self, title, button, first=lambda dialog: None):
        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog and dialog.windowTitle() == title:
                first(dialog)
                self.click(button, dialog)
            else:
                QTimer.singleShot(10, self.window, answer)

        QTimer.singleShot(0, self.window, answer)

    def sees(self, text):
        return any(text in each.text() and each.isVisible() for each in self.window.findChildren(QLabel))

    def waits_for(self, text):
        self.qtbot.waitUntil(lambda: self.sees(text), timeout=60_000)

    def tries_to_save(self):
        self.click("Save study")
        self.qtbot.waitUntil(lambda: not self.window.is_saving, timeout=60_000)

    def saves(self):
        with self.qtbot.waitSignal(self.window.saved, timeout=60_000) as saved:
            self.click("Save study")
        return Study(saved.args[0])


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    return make_collection(tmp_path_factory.mktemp("designer"))


@pytest.fixture
def study(tmp_path, collection):
    return make_study(tmp_path / "study", collection)


@pytest.fixture
def design(qtbot, monkeypatch):
    def open_window(*arguments):
        window = DesignerWindow(*arguments)
        qtbot.addWidget(
            window,
            before_close_func=lambda _: (window.draft.take_new_material(False), window.draft.mark_clean()),
        )
        window.show()
        return Experimenter(qtbot, monkeypatch, window)

    return open_window


def test_from_a_media_folder_to_a_study_that_can_enrol(design, tmp_path):
    user = design()
    user.type("Name", "Zoo <b>pilot")
    user.will_pick(make_pictures(tmp_path / "zoo", ["a.jpg", "b.jpg"]))
    user.click("Make from videos…")
    user.waits_for("Shots in the collection: 2")
    user.click("Next")
    user.type("Topic", "Find a giraffe")
    user.will_pick(tmp_path / "zoo" / "a.jpg")
    user.click("Add images…")
    user.click("Add topic")
    user.type("Topic", "Find a zebra")
    user.click("Move the topic up")
    user.type("Time for each topic", "2,5")
    user.click("Next")
    user.choose("Tracker", "Tobii")
    study = user.saves()
    assert study.path == (tmp_path / "zoo-b-pilot").resolve()
    measured = measure_screen(QApplication.primaryScreen())
    assert (study.protocol.screen.width_px, study.protocol.screen.width_mm) == (
        measured.width_px,
        round(measured.width_mm),
    )
    _, zebra, giraffe = study.enrol("P01", "real").tasks
    assert (zebra.text, zebra.duration_s, zebra.examples) == ("Find a zebra", 150, ())
    assert giraffe.examples[0].parent == study.path / "examples"
    assert user.window.close()


def test_problems_show_beside_their_fields_and_stop_the_save(design, tmp_path, collection):
    user = design(tmp_path / "new", collection)
    assert not user.sees("attention")
    user.click("Save study")
    assert user.sees("Needs your attention: Topics, Tracker.")
    assert user.sees("This cannot be empty.")
    user.type("Topic", "Boats")
    assert not user.sees("This cannot be empty.")
    user.type("Time for each topic", "five")
    assert user.sees("This should be a number.")
    user.click("Remove the topic")
    assert user.sees("Add at least one topic.")
    user.go("Study")
    user.type("Collection", "~" + "x" * 260)
    assert user.sees("Choose a collection")
    assert not (tmp_path / "new").exists()


def test_looking_through_the_pages_changes_nothing(design, study):
    study.save(changed(study.protocol, time_per_topic_s=100, screen_name="Lab screen"))
    before = study.file.read_bytes()
    user = design(study.path)
    for page in user.window.pages:
        user.go(page.title)
    assert not user.window.draft.dirty
    user.go("Screen")
    assert user.field("Participant's screen").currentText() == "Lab screen (not connected)"
    assert user.saves().file.read_bytes() == before


def test_conditions_questions_and_calibration_reach_the_protocol(design, study):
    user = design(study.path)
    user.go("Conditions")
    user.click("Add condition")
    user.type("Name", "plain")
    user.choose("Preset", "Informedia")
    assert user.sees("has not been analysed for faces")
    user.open_tab(2)
    user.click("Playback")
    user.type("Tile width", "300")
    user.go("Counterbalancing")
    assert user.sees("after each 8 participants")
    previewed = [user.field("Order of topics").item(0, at).text() for at in range(4)]
    user.go("Questionnaires")
    user.open_tab(1)
    user.click("Add suggested questions")
    user.click("Add question")
    user.type("Question", "Which helped most?")
    user.choose("Answered by", "A choice")
    user.type("Choices", "Text\nPictures")
    user.go("Calibration")
    user.choose("Points", "13")
    user.type("Samples lost", "10")
    user.go("Texts and tutorial")
    user.click("Begin with a practice search")
    protocol = user.saves().protocol
    assert previewed == [f"{task.topic} · {task.condition}" for task in study.enrol("P1", "real").tasks]
    assert [(each.features.playback, each.features.tile_px) for each in protocol.conditions][1] == (
        False,
        300,
    )
    assert protocol.conditions[0].features.playback
    assert [each.features.rsvp for each in protocol.conditions] == [False, True]
    assert 'preset = "informedia"\nplayback = false\ntile_px = 300\n' in study.file.read_text()
    assert [each.choices for each in protocol.questionnaires.after_topic] == [(), (), ("Text", "Pictures")]
    assert (protocol.calibration.points, protocol.calibration.limits.data_loss) == (13, 0.1)


def test_topics_come_from_files_and_from_labels(design, tmp_path, collection):
    user = design(tmp_path / "new", collection)
    user.go("Topics")
    (tmp_path / "topics.txt").write_text("501 a dog\n502 a cat\nstray words\n")
    user.will_pick(tmp_path / "topics.txt")
    user.click("Import topics…")
    user.waits_for("line 3")
    (tmp_path / "topics.txt").write_text("501 a dog\n502 a cat\n")
    user.click("Import topics…")
    user.waits_for("Topics read: 2")
    (tmp_path / "labels.csv").write_text("image,label\na.jpg,kite\nb.jpg,kite\nc.jpg,bus\n")
    user.will_pick(tmp_path / "labels.csv")
    tick = Qt.CheckState.Checked
    user.will_answer(
        "Topics from labels", "Add topics", lambda box: box.findChild(QListWidget).item(0).setCheckState(tick)
    )
    user.click("Import topics…")
    user.waits_for("serves as the relevance judgements")
    user.go("Study")
    user.waits_for("Relevant shots in labels.csv: 2. Topics that have none: 501, 502.")
    assert [topic["id"] for topic in user.window.draft.values["topics"]] == ["501", "502", "kite"]


def test_gazepoint_is_looked_for_at_its_address(design, study):
    user = design(study.path)
    user.go("Tracker")
    user.choose("Tracker", "Gazepoint")
    with GazepointServer() as server:
        user.type("Address", server.address)
        user.click("Look for it")
        user.waits_for("Found. The study will use this one.")
        assert "GP3HD" in user.field("Trackers found").currentItem().text()
    user.click("Look for it")
    user.waits_for("Start Gazepoint Control")
    assert user.saves().protocol.tracker.address == server.address


@pytest.mark.loopback
def test_a_stream_is_picked_and_mapped_by_hand(design, study):
    user = design(study.path)
    user.go("Tracker")
    user.type("Address", "TPSP1-0101")
    user.choose("Tracker", "Lab Streaming")
    unknown = [{"label": name} for name in ("across", "gaze y", "size")]
    with LslSender(), LslSender("Homemade", channels=unknown, source_id="homemade"):
        user.click("Look for it")
        user.waits_for("Choose one.")
    user.field("Trackers found").setCurrentRow(0)
    assert user.sees("Found. The study will use this one.")
    user.field("Trackers found").setCurrentRow(1)
    assert user.sees("Homemade")
    user.click("Map the channels by hand")
    user.type("Both eyes: x", "0")
    assert user.sees("Name both x and y")
    user.type("Both eyes: y", "gaze y")
    tracker = user.saves().protocol.tracker
    assert (tracker.address, tracker.stream, tracker.channels.x, tracker.channels.y) == (
        None,
        "Homemade",
        0,
        "gaze y",
    )


def test_a_frozen_study_asks_for_a_reason(design, tmp_path, collection):
    study = make_study(tmp_path / "study", shutil.copytree(collection, tmp_path / "collection"))
    user = design(study.path)
    take_part(study, "P01")
    ingest([make_pictures(tmp_path / "more", ["e.jpg"], seed=1)], study.collection_path)
    user.go("Topics")
    user.type("Time for each topic", "4")
    user.will_answer("Amend the study", "Cancel")
    user.tries_to_save()
    assert study.protocol.time_per_topic_s == 300
    user.go("Amendments")
    user.waits_for("4 shots → 5 shots")
    user.click("Let later participants search it")
    user.will_answer(
        "Amend the study", "Save amendment", lambda box: box.findChild(QLineEdit).setText("Too long")
    )
    (amendment,) = user.saves().amendments()
    assert amendment.changes == ["time_per_topic_s: 300 → 240", "collection: 4 shots → 5 shots"]
    user.waits_for("from the next participant on: Too long")


def test_no_edit_is_lost_without_a_warning(design, study):
    user = design(study.path)
    user.type("Name", "Mine")
    user.will_answer("Close the designer", "Cancel")
    assert not user.window.close()
    study.save(changed(study.protocol, name="By hand"))
    user.will_answer("Changed elsewhere", "Cancel")
    user.tries_to_save()
    assert study.protocol.name == "By hand"
    user.will_answer("Close the designer", "Discard them")
    assert user.window.close()


def test_a_failed_save_keeps_the_edits(design, study):
    user = design(study.path)
    user.type("Backup folder", str(study.file / "backup"))
    user.tries_to_save()
    assert user.sees("Not saved. The backup folder")
    assert user.window.draft.dirty


def test_a_slow_disk_neither_freezes_the_window_nor_loses_the_save(design, study, monkeypatch):
    disk_answers, save = threading.Event(), Study.save
    monkeypatch.setattr(Study, "save", lambda *arguments: (disk_answers.wait(20), save(*arguments)))
    user = design(study.path)
    user.go("Screen")
    user.choose("Colours", "Dark")
    user.click("Save study")
    user.qtbot.wait(200)
    assert user.sees("Saving…") and not user.field("Colours").isEnabled() and not user.window.close()
    disk_answers.set()
    user.waits_for("Saved in")
    assert study.protocol.theme == "dark" and user.field("Colours").isEnabled()


def test_a_condition_that_nobody_named_is_called_after_its_preset(design, study):
    user = design(study.path)
    user.go("Conditions")
    user.choose("Preset", "LELANTUS, as in the gaze paper")
    assert user.sees("Typed words will match only file names")
    for name in (None, None, "mine"):
        user.click("Add condition")
        if name:
            user.type("Name", name)
        user.choose("Preset", "Everything")
    names = [each.name for each in user.saves().protocol.conditions]
    assert names == ["lelantus", "everything", "everything 1", "mine"]
