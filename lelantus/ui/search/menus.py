"""Small menus. While one is open, it is logged as a cover."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from lelantus.session.search_session import SearchSession
from lelantus.ui.search.actions import card_actions


def new_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setObjectName("menu")
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_item(menu: QMenu, text: str, act: Callable[[], object], checked: bool | None = None) -> QAction:
    item = menu.addAction(text.replace("&", "&&"))
    item.setCheckable(checked is not None)
    item.setChecked(bool(checked))
    item.triggered.connect(lambda: act())
    return item


def open_below(menu: QMenu, button: QWidget) -> None:
    # The menu takes the pointer, so the button would never learn that it has left, and stay lit.
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    button.update()
    menu.popup(button.mapToGlobal(button.rect().bottomLeft()))


def card_menu(
    parent: QWidget, session: SearchSession, shot: str, is_result: bool, act: Callable[[str, str], object]
) -> QMenu:
    evidence = session.view.query.evidence
    titles = {
        "maybe": "Sure after all\tM" if shot in session.maybes else "Submit as a maybe\tM",
        "face": "Find this face\tF",
        "add_face": "Add this face to the examples" if evidence and evidence.faces else "",
        "why": "Why is it here?\tW" if is_result else "",
    }
    menu, offered = new_menu(parent), card_actions(session.task.features)
    for action, title in titles.items():
        if title and action in offered:
            add_item(menu, title, partial(act, action, shot))
    return menu
