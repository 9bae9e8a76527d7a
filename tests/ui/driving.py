"""Acts on a search window as a person does: through the window system, at places on the screen."""

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from lelantus.ui.search.cards import button_rects
from tracker.clock import now_ms


def wait(duration_ms):
    """Unlike QTest.qWait, this lets other Python threads run."""
    loop = QEventLoop()
    timer = QTimer(timerType=Qt.PreciseTimer, singleShot=True)  # A coarse one may fire 5% early.
    timer.timeout.connect(loop.quit)
    timer.start(duration_ms)
    loop.exec()


def wait_until(condition, timeout_ms=60_000):
    deadline_ms = now_ms() + timeout_ms
    while not condition():
        assert now_ms() < deadline_ms, "timed out"
        wait(10)


def settle(page):
    """Until every thumbnail on view has been painted and logged."""
    for _ in range(2):
        wait(40)
        wait_until(lambda: not any(view.thumbnails.busy for view in (page.results, page.basket)))
    wait(40)


def press(window, key, modifiers=Qt.NoModifier):
    QTest.keyClick(window.windowHandle(), key, modifiers)


def search(page, text):
    before = page.session.view
    page.search_box.setFocus()
    page.search_box.selectAll()
    QTest.keyClicks(page.search_box, text)
    QTest.keyClick(page.search_box, Qt.Key_Return)
    wait_until(lambda: page.session.view is not before)
    settle(page)


def place_of(page, index, action="picture"):
    """In the window."""
    view = page.results
    rects = button_rects(view.grid, index, view.buttons) | {"picture": view.grid.picture_box(index)}
    x, y = rects[action].centre
    return view.mapTo(page.window(), QPoint(round(x), round(y) - view.scrollbar.value()))


def click(page, index, action="picture"):
    before = page.session.view
    QTest.mouseClick(page.window().windowHandle(), Qt.LeftButton, pos=place_of(page, index, action))
    if action in ("picture", "video", "neighbours"):
        wait_until(lambda: page.session.view is not before)
    settle(page)


def choose(window, *titles):
    """From the menu that is open, and its submenus."""
    (top,) = [menu for menu in window.findChildren(QMenu) if menu.isVisible()]
    menu = top
    for title in titles:
        (item,) = [each for each in menu.actions() if each.text().startswith(title)]
        assert item.isEnabled()
        menu = item.menu()
    top.close()
    item.trigger()
    window.activateWindow()
    wait_until(window.isActiveWindow)
