"""The topics, with their example images."""

import tempfile
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImageReader, QPixmap
from PySide6.QtWidgets import QDialog, QFileDialog, QListView, QListWidget, QListWidgetItem, QWidget

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.study.draft import Draft, blank
from lelantus.study.locations import check_example
from lelantus.study.protocol import Key, Topic
from lelantus.study.topics import TopicFile, label_topics, read_labels, read_topics
from lelantus.ui.background import ProgressDialog
from lelantus.ui.designer.fields import Form, tell
from lelantus.ui.designer.page import EntryList, Page, card
from lelantus.ui.theme import icon
from lelantus.ui.widgets import Button, column, label, row, set_look, show_problem, tip

THUMBNAIL = QSize(112, 72)


class TopicsPage(Page):
    title, icon_name = "Topics", "search"
    summary = "What participants search for. Everyone gets every topic, in a counterbalanced order."
    keys = ("topics", "time_per_topic_s")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._pictures = tempfile.TemporaryDirectory(prefix="lelantus-examples-")
        self.destroyed.connect(self._pictures.cleanup)
        self._timing = Form(draft)
        self._timing.number("time_per_topic_s", "Time for each topic", "minutes", scale=60)
        self._topics = EntryList(
            draft,
            ("topics",),
            "topic",
            lambda: blank(Topic, id=draft.free_id(("topics",))),
            lambda topic: f"{topic['id']} · {topic['text'] or 'New topic'}",
        )
        form = self._topics.form
        form.text("text", "Topic", 3).setPlaceholderText("Find shots of a person opening a door")
        form.line("id", "Id", "Names the topic in results and relevance judgements.")
        examples = _Examples(form)
        form.bind("examples", "Example images", examples, lambda: examples.paths, examples.show_paths)
        form.text(
            "keywords",
            "Keywords",
            2,
            "Optional, one a line. Only simulated searchers use them.",
            as_list=True,
        )
        self._note = label(look="banner", wrap=True)
        importing = row(
            Button("Import topics…", self._import, icon_name="folder"),
            label("A TRECVID topic file, a topic on each line, or a table of image and label.", "muted"),
            None,
        )
        self.lay_out(card("Topics", importing, self._note, self._topics), card("Timing", self._timing))
        self._note.hide()

    def refresh(self) -> None:
        self._timing.refresh()
        self._topics.refresh()

    def reveal(self, key: Key) -> None:
        self._topics.reveal(key)

    def _import(self) -> None:
        collection_path, pictures = self.draft.collection_path, Path(self._pictures.name)
        if not collection_path:
            self._say("Choose the collection first, on the Study page.", "alert")
            return
        name, _ = QFileDialog.getOpenFileName(self, "Import topics")
        if not name:
            return

        def read(_: object) -> TopicFile | dict[str, int]:
            with Collection(collection_path) as collection:
                return read_labels(Path(name)) or read_topics(Path(name), collection, pictures)

        def use(found: TopicFile | dict[str, int]) -> None:
            self._add(found) if isinstance(found, TopicFile) else self._choose_labels(Path(name), found)

        ProgressDialog(self, "Reading topics", read, use, lambda text: self._say(text, "alert"))

    def _choose_labels(self, path: Path, counts: dict[str, int]) -> None:
        def add(found: TopicFile) -> None:
            if self.draft.values["qrels"] is None:
                self.draft.set(("qrels",), str(path))
                found.notes.append(f"{path.name} now serves as the relevance judgements.")
            self._add(found)

        dialog = _LabelDialog(self, counts)
        if dialog.exec() and (names := dialog.chosen()):
            ProgressDialog(self, "Reading topics", lambda _: TopicFile(label_topics(path, names)), add)
        dialog.deleteLater()

    def _add(self, found: TopicFile) -> None:
        self.draft.add_topics(found.topics)
        self._say(" ".join([f"Topics read: {len(found.topics)}.", *found.notes]), "banner")

    def _say(self, text: str, look: str) -> None:
        set_look(self._note, look)
        tell(self._note, text)


class _Examples(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self.paths: list[str] = []
        self._form = form
        self._list = QListWidget()
        self._list.setViewMode(QListView.ViewMode.IconMode)
        self._list.setMovement(QListView.Movement.Static)
        self._list.setWrapping(False)
        self._list.setIconSize(THUMBNAIL)
        self._list.setFixedHeight(THUMBNAIL.height() + 32)
        self._remove = Button("Remove image", self._remove_selected)
        self.setLayout(column(self._list, row(Button("Add images…", self._add), self._remove, None)))
        self.show_paths([])

    def show_paths(self, paths: list[str]) -> None:
        self.paths = list(paths)
        self._list.clear()
        for path in paths:
            reader = QImageReader(str(self._form.draft.locate(path)))
            reader.setAutoTransform(True)
            reader.setScaledSize(reader.size().scaled(THUMBNAIL * 2, Qt.AspectRatioMode.KeepAspectRatio))
            image = reader.read()
            item = QListWidgetItem(self._list)
            item.setIcon(icon("help") if image.isNull() else QIcon(QPixmap.fromImage(image)))
            item.setToolTip(tip(path))
        self._list.setCurrentRow(len(paths) - 1)
        self._list.setVisible(bool(paths))
        self._remove.setVisible(bool(paths))

    def _add(self) -> None:
        pictures = "Pictures (*.jpg *.jpeg *.png *.bmp *.gif *.webp)"
        names, _ = QFileDialog.getOpenFileNames(self, "Choose example images", "", pictures)
        try:
            for name in names:
                check_example(Path(name))
        except UserError as error:
            show_problem(self, "Example images", str(error))
            return
        self.show_paths(list(dict.fromkeys([*self.paths, *names])))
        self._form.commit("examples")

    def _remove_selected(self) -> None:
        self.show_paths([path for at, path in enumerate(self.paths) if at != self._list.currentRow()])
        self._form.commit("examples")


class _LabelDialog(QDialog):
    def __init__(self, parent: QWidget, counts: dict[str, int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Topics from labels")
        self._names, self._list = list(counts), QListWidget()
        for name, count in counts.items():
            QListWidgetItem(f"{name} ({count:,})", self._list).setCheckState(Qt.CheckState.Unchecked)
        buttons = row(None, Button("Add topics", self.accept, look="primary"), Button("Cancel", self.reject))
        self.setLayout(
            column(label("Tick the labels to search for", "heading"), self._list, buttons, margin=20)
        )
        self.resize(380, 480)

    def chosen(self) -> list[str]:
        ticked = Qt.CheckState.Checked
        return [name for at, name in enumerate(self._names) if self._list.item(at).checkState() == ticked]
