import pytest

from tests.study.making import make_collection, make_study


@pytest.fixture(scope="session")
def small_collection(tmp_path_factory):
    """Four pictures, a.jpg to d.jpg. Tests leave it as it is."""
    return make_collection(tmp_path_factory.mktemp("small"))


@pytest.fixture
def study(tmp_path, small_collection):
    return make_study(tmp_path / "study", small_collection, backup_folder=tmp_path / "backup")
