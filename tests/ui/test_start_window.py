import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QMessageBox

from lelantus import __version__
from lelantus.demo import build
from lelantus.errors import UserError
from lelantus.ui.application import present
from lelantus.ui.designer import DesignerWindow
from lelantus.ui.search.window import SearchWindow
from lelantus.ui.start import StartWindow
from lelantus.ui.widgets import Button
from tests.collection.media import photo
from tests.ui.driving import wait, wait_until


@pytest.fixture(autouse=True)
def _fresh_desktop(tmp_path, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path / "config"))
    yield
    QApplication.closeAllWindows()
    wait(10)


def shown(kind):
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, kind) and each.isVisible()]


def push(window, name):
    button = next(each for each in window.findChildren(Button) if each.accessibleName() == name)
    QTest.mouseClick(button, Qt.LeftButton)


def open_folder(folder, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    push(present(StartWindow()), "Open a folder…")
    wait_until(lambda: shown(SearchWindow) or shown(QMessageBox))
    wait(50)


def test_a_folder_opens_under_its_name_and_what_was_left_out_stays_on_view(tmp_path, monkeypatch):
    folder = photo(tmp_path / "holiday" / "a.png", 1).parent
    (folder / "broken.mp4").write_text("not a video")
    open_folder(folder, monkeypatch)
    (window,), (box,) = shown(SearchWindow), shown(QMessageBox)
    assert window.windowTitle() == "holiday – Lelantus" and not shown(StartWindow)
    assert "broken.mp4" in box.text() and box.parent() is window


def test_a_recent_folder_opens_once_with_the_files_added_since(tmp_path, monkeypatch):
    folder = photo(tmp_path / "holiday" / "a.png", 1).parent
    open_folder(folder, monkeypatch)
    QApplication.closeAllWindows()
    photo(folder / "b.png", 2)
    recent = present(StartWindow()).recent
    assert recent.count() == 1 and recent.item(0).text().startswith("holiday\n")
    recent.setCurrentRow(0)
    for _ in range(2):
        QTest.keyClick(recent, Qt.Key_Return)
    wait_until(lambda: shown(SearchWindow) or shown(QMessageBox))
    (window,) = shown(SearchWindow)
    assert len(window.page.results.shots) == 2 and not shown(QMessageBox)


def test_an_empty_folder_is_explained_and_left_alone(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    open_folder(tmp_path / "empty", monkeypatch)
    assert "no videos or images" in shown(QMessageBox)[0].text()
    assert shown(StartWindow) and not list((tmp_path / "empty").iterdir())


def test_a_double_click_builds_one_demo(monkeypatch):
    folders = []

    def fail(folder, progress):
        folders.append(folder)
        raise UserError("The disk is full.")

    monkeypatch.setattr(build, "build_and_analyse", fail)
    window = present(StartWindow())
    for _ in range(2):
        push(window, "Try the demo")
    wait_until(lambda: shown(QMessageBox))
    assert len(folders) == 1 and shown(QMessageBox)[0].text() == "The disk is full."


def test_a_double_click_opens_one_designer_whose_saved_work_opens_next(demo_collection):
    window = present(StartWindow())
    for _ in range(2):
        push(window, "New study…")
    (designer,) = shown(DesignerWindow)
    designer.saved.emit(demo_collection)
    designer.close()
    wait_until(lambda: shown(SearchWindow))


def test_about_gives_the_version_and_credits():
    window = present(StartWindow())
    push(window, "About")
    text = " ".join(label.text() for label in window.findChild(QDialog).findChildren(QLabel))
    assert __version__ in text and "Tobii AB" in text
