import pytest

from tests.results.conftest import _scripted_template, scripted_study  # noqa: F401
from tests.ui.conftest import _styled  # noqa: F401


@pytest.fixture
def open_panel(qtbot):
    """open_panel(path) is a PanelWindow that is shown and loaded."""
    from lelantus.ui.panel import PanelWindow
    from tests.panel.driving import settle

    def open_(path):
        window = PanelWindow(path)
        qtbot.addWidget(window)
        window.resize(1440, 900)
        window.show()
        settle(window)
        return window

    return open_


@pytest.fixture
def panel(open_panel, simulated_study):
    """On the simulated study, which has not been analysed."""
    return open_panel(simulated_study)
