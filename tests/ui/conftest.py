import pytest


@pytest.fixture(autouse=True, scope="session")
def _styled(qapp):
    from lelantus.ui.application import application

    application()
