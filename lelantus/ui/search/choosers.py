"""Panels over the results from which to pick a filter or a best-of set."""

from collections.abc import Callable
from functools import partial
from itertools import product

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QLineEdit,
    QListView,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from lelantus.errors import UserError
from lelantus.search.filters import Filter, FilterInfo, available, parse
from lelantus.session.search_session import SearchSession
from lelantus.ui.background import Job
from lelantus.ui.search.actions import SearchActions
from lelantus.ui.search.panel import Panel
from lelantus.ui.widgets import Button, Part, column, label, row

PEOPLE, PEOPLE_COUNT = "Most named people", 24
NOTHING_YET = "There is nothing to choose from, since this collection has not been analysed for it."
_INFO = Qt.ItemDataRole.UserRole


class Chooser(Panel):
    """Groups on the left, and the chosen group's options on the right. Typing searches all of them."""

    def __init__(self, parent: QWidget, title: str, actions: SearchActions, *footer: Part) -> None:
        super().__init__(parent, "chooser", title)
        self._actions = actions
        self._infos: list[FilterInfo] = []
        self._job: Job | None = None
        self._session: SearchSession | None = None
        self.typed = QLineEdit(placeholderText="Type to find one", clearButtonEnabled=True, maxLength=80)
        self.groups, self.options, self._note = QListWidget(), QListWidget(), label(look="muted", wrap=True)
        self.groups.setProperty("look", "navigation")
        self.groups.setFixedWidth(236)
        self.groups.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.options.setProperty("look", "options")
        self.options.setFlow(QListView.Flow.LeftToRight)
        self.options.setResizeMode(QListView.ResizeMode.Adjust)
        self.options.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.options.setWrapping(True)
        self.options.setSpacing(3)
        for widget, name in ((self.typed, "Find"), (self.groups, "Groups"), (self.options, title)):
            widget.setAccessibleName(name)
        self.fill(self.typed, row(self.groups, column(self._note, self.options)), *footer)
        self.typed.textChanged.connect(self._list_options)
        self.typed.returnPressed.connect(self._take_typed)
        self.groups.currentRowChanged.connect(self._show_group)
        self.groups.itemClicked.connect(self._show_group)
        self.options.itemClicked.connect(self._pick_item)

    def sizeHint(self) -> QSize:
        return QSize(700, 470)

    def toggle(self, session: SearchSession) -> None:
        if not self.isHidden():
            self.hide()
            return
        if self._job:
            self._job.cancel()
        self._session = session
        self.typed.clear()
        if not self._infos:
            self._say("Looking…")
        self.show()
        self.typed.setFocus()
        self._job = Job(self, lambda _: self._find(session), self._offer, self._say)

    def _find(self, session: SearchSession) -> list[FilterInfo]:
        """Runs off the UI thread."""
        return available(session.collection, session.collection.snapshot())

    def _pick(self, info: FilterInfo) -> None:
        raise NotImplementedError

    def _take_typed(self) -> None:
        self._pick_item(self.options.item(0))

    def _without_options(self) -> str:
        return "None of these fits."

    def _is_chosen(self, info: FilterInfo) -> bool:
        return False

    def _can_pick(self, info: FilterInfo) -> bool:
        return True

    def _offer(self, infos: list[FilterInfo]) -> None:
        if infos != self._infos:
            self._infos = infos
            self.groups.blockSignals(True)
            self.groups.clear()
            self.groups.addItems(list(dict.fromkeys(info.group for info in infos)))
            self.groups.setCurrentRow(0)
            self.groups.blockSignals(False)
        self._list_options()

    def _show_group(self) -> None:
        self.typed.clear()
        self._list_options()

    def _list_options(self) -> None:
        typed, group = self.typed.text().strip().casefold(), self.groups.currentItem()
        if typed:
            shown = [info for info in self._infos if typed in f"{info.label}\n{info.name}".casefold()]
            shown.sort(key=lambda info: (not info.label.casefold().startswith(typed), len(info.label)))
        else:
            shown = [info for info in self._infos if group and info.group == group.text()]
        if group:
            group.setSelected(not typed)
        self.options.clear()
        for info in filter(self._can_pick, shown):
            item = QListWidgetItem(info.label, self.options)
            item.setData(_INFO, self._infos.index(info))
        self._mark_chosen()
        self._say("" if self.options.count() else self._without_options() if self._infos else NOTHING_YET)

    def _mark_chosen(self) -> None:
        for item in map(self.options.item, range(self.options.count())):
            item.setSelected(self._is_chosen(self._infos[item.data(_INFO)]))

    def _pick_item(self, item: QListWidgetItem | None) -> None:
        if item:
            self._pick(self._infos[item.data(_INFO)])
            self._mark_chosen()

    def _say(self, note: str) -> None:
        self._note.setText(note)
        self._note.setVisible(bool(note))

    def on_enter(self) -> None:
        if self.options.hasFocus():
            self._pick_item(self.options.currentItem())


class FilterChooser(Chooser):
    def __init__(
        self, parent: QWidget, actions: SearchActions, filters: Callable[[], tuple[str, ...]]
    ) -> None:
        segment = partial(Button, look="segment")
        modes = [
            segment("With"),
            segment("Without"),
            segment("Ends on", tip="What a moving shot comes to show"),
        ]
        relaxed = QCheckBox("Relaxed threshold")
        relaxed.setToolTip("More shots pass than at the precise one, and more of them wrongly")
        super().__init__(parent, "Filters", actions, row(*modes, 12, relaxed, None, spacing=4))
        self._filters, self.relaxed = filters, relaxed
        self.having, self.lacking, self.ending = modes
        exclusive = QButtonGroup(self)
        for mode in modes:
            mode.setCheckable(True)
            exclusive.addButton(mode)
        self.having.setChecked(True)
        exclusive.buttonClicked.connect(self._list_options)

    def show_filters(self) -> None:
        if not self.isHidden():
            self._mark_chosen()

    def _pick(self, info: FilterInfo) -> None:
        """Again in the same way takes it away. In another way, it replaces the earlier one."""
        wanted = self._as_chosen(info)
        others = [each for each in self._filters() if each not in _forms(info.name)]
        self._actions.refine(filters=(*others, *[str(wanted)] * (str(wanted) not in self._filters())))
        self.typed.selectAll()

    def _take_typed(self) -> None:
        if self.options.count():
            super()._take_typed()
        elif written := self._written():
            replaced = {form for each in written for form in _forms(each.name)}
            others = [each for each in self._filters() if each not in replaced]
            self._actions.refine(filters=(*others, *map(str, written)))
            self.typed.clear()

    def _without_options(self) -> str:
        written = self._written()
        return f"Press Enter for: {', '.join(map(str, written))}" if written else super()._without_options()

    def _written(self) -> list[Filter]:
        """What is typed, read as the command line reads it: `zoom ends on a building, outdoors`."""
        if not self._session:
            return []
        collection = self._session.collection
        try:
            written = parse(collection, collection.snapshot(), [self.typed.text()])
        except UserError:
            return []
        if len(written) == 1 and written[0] == Filter(written[0].name):
            # A name alone, such as `outdoors`, is taken in the way that the buttons say.
            info = next((each for each in self._infos if each.name == written[0].name), None)
            return [self._as_chosen(info)] if info and self._can_pick(info) else []
        return written

    def _as_chosen(self, info: FilterInfo) -> Filter:
        return Filter(info.name, self.lacking.isChecked(), self.relaxed.isChecked(), self.ending.isChecked())

    def _is_chosen(self, info: FilterInfo) -> bool:
        return not _forms(info.name).isdisjoint(self._filters())

    def _can_pick(self, info: FilterInfo) -> bool:
        return not self.ending.isChecked() or (info.is_concept and info.name != "motion")


class BestOfChooser(Chooser):
    def __init__(self, parent: QWidget, actions: SearchActions) -> None:
        super().__init__(parent, "Best of", actions)

    def _find(self, session: SearchSession) -> list[FilterInfo]:
        people = [FilterInfo(name, name, PEOPLE) for name in session.searcher.people(PEOPLE_COUNT)]
        return [*(info for info in super()._find(session) if info.is_concept), *people]

    def _pick(self, info: FilterInfo) -> None:
        self.hide()
        self._actions.best_of(info.name, is_person=info.group == PEOPLE)


def _forms(name: str) -> set[str]:
    return {str(Filter(name, *flags)) for flags in product((False, True), repeat=3)}
