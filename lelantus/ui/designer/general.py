"""The study's name and files."""

from pathlib import Path

from PySide6.QtCore import QTimer

from lelantus.collection import Collection
from lelantus.study.draft import Draft
from lelantus.study.judgements import describe_coverage
from lelantus.ui.background import Job
from lelantus.ui.designer.fields import Form, tell
from lelantus.ui.designer.page import Page, card
from lelantus.ui.ingesting import ask_for_media, ingest_with_progress
from lelantus.ui.widgets import Button, label, set_look

TYPING_PAUSE_MS = 300


class GeneralPage(Page):
    title, icon_name = "Study", "folder"
    summary = "A study needs a collection, topics and a tracker. Everything else has a default that works."
    keys = ("name", "folder", "collection", "qrels", "backup_folder")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._study, self._material = Form(draft), Form(draft)
        self._study.line("name", "Name")
        self._folder = self._study.path(
            "folder", "Folder", "Holds the settings and the recordings.", folder=True
        )
        self._study.path(
            "backup_folder",
            "Backup folder",
            "Optional. Each recording is also copied here, so choose another disk.",
            folder=True,
        )
        self._make = Button("Make from videos…", self._make_collection, icon_name="film")
        hint = "The videos and images that participants search."
        self._material.path("collection", "Collection", hint, self._make, folder=True, required=True)
        self._material.path(
            "qrels",
            "Relevance judgements",
            "Optional. A qrels file, or a table of image and label. You can also judge shots afterwards.",
            folder=False,
        )
        self._found = label(look="banner", wrap=True)
        self._looked_at: object = None
        self._job: Job | None = None
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._look_at_material)
        self.lay_out(card("Name and place", self._study), card("Material", self._material, self._found))
        self._found.hide()

    def refresh(self) -> None:
        self._study.refresh()
        self._material.refresh()
        self._folder.setPlaceholderText(str(self.draft.folder))
        self._study.fields["folder"].row[1].setEnabled(self.draft.study is None)
        values = self.draft.values
        material = (values["collection"], values["qrels"], [topic["id"] for topic in values["topics"]])
        if material != self._looked_at:
            self._looked_at = material
            self._pause.start()

    def _make_collection(self) -> None:
        for media in ask_for_media(self, folder=True):
            target = media.parent / f"{media.name}-collection"
            ingest_with_progress(self, [media], target, lambda path=target: self._use(path))  # type: ignore[misc]

    def _use(self, collection: Path) -> None:
        self._looked_at = None
        self.draft.set(("collection",), str(collection))

    def _look_at_material(self) -> None:
        path, qrels = self.draft.collection_path, self.draft.values["qrels"]
        judgements = self.draft.locate(qrels) if qrels and ("qrels",) not in self.draft.problems else None
        topics = [topic["id"] for topic in self.draft.values["topics"]]
        if self._job:
            self._job.cancel()
        self._found.hide()
        if path:
            self._job = Job(
                self,
                lambda _: _describe(path, judgements, topics),
                lambda text: self._show(text, "banner"),
                lambda text: self._show(text, "alert"),
            )

    def _show(self, text: str, look: str) -> None:
        set_look(self._found, look)
        tell(self._found, text)


def _describe(path: Path, judgements: Path | None, topics: list[str]) -> str:
    with Collection(path) as collection:
        sentences = [f"Shots in the collection: {len(collection):,}."]
        if not collection.has_text():
            sentences.append("It has no subtitles or captions, so text search has little to go on.")
        if judgements:
            sentences.append(describe_coverage(judgements, topics, collection))
    return " ".join(sentences)
