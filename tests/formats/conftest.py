import zipfile
from pathlib import Path

import pytest

ARCHIVES = sorted(Path(__file__).parent.glob("version-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def kept(request, tmp_path):
    """This test's own copy of the files that a version of the formats wrote."""
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "gämla filer")
    return tmp_path / "gämla filer"
