import pytest

from tests.results.conftest import _scripted_template, scripted_study  # noqa: F401
from tests.ui.conftest import _styled  # noqa: F401


@pytest.fixture
def open_panel(qtbot):
    """open_panel(path) is a PanelWindow that is shown and loaded, on its annotations if it has any."""
    from lelantus.ui.panel import PanelWindow
    from tests.panel.driving import settle, show

    def open_(path):
        window = PanelWindow(path)
        qtbot.addWidget(window)
        window.resize(1440, 900)
        window.show()
        settle(window)
        if window.state.findings:
            show(window, "Annotations")
        return window

    return open_


@pytest.fixture
def panel(open_panel, simulated_study):
    """On the simulated study, which has not been analysed."""
    return open_panel(simulated_study)


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def analysed(open_panel, scripted_study):  # noqa: F811
    """On three scripted participants, marked real, whose study has been analysed."""
    return open_panel(scripted_study.path)


@pytest.fixture
def unscored(monkeypatch):
    """Analyses leave out the held-out scores, which take most of their time."""
    import pandas as pd

    from analysis.interest.evaluation import EVALUATION_COLUMNS

    monkeypatch.setattr(
        "analysis.pipeline.evaluate", lambda *_, **__: pd.DataFrame(columns=list(EVALUATION_COLUMNS))
    )
