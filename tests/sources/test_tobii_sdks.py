"""The real, native SDKs, as far as they go without a tracker."""

import importlib
import importlib.util
import inspect
import re
import sys

import pytest

from tests.sources.polling import connect
from tests.sources.tobii_stand_ins import TittaTracker, titta_stand_in
from tracker.errors import TrackerError

pytestmark = pytest.mark.loopback


def parameters(native):
    """From the first signature that pybind11 writes into the docstring."""
    signature = re.search(r"\w+\((?!\*args)(.*)\) ->", native.__doc__)[1]
    return re.findall(r"(?:^|, )(\w+): ", signature)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Python 3.10 uses tobii-research")
@pytest.mark.parametrize("version", [1, 2])
def test_the_titta_stand_in_has_only_what_the_real_module_has(version, need):
    need(importlib.util.find_spec(f"TittaPy_v{version}"), "TittaPy is not installed")
    real, stand_in = importlib.import_module(f"TittaPy_v{version}"), titta_stand_in([], version)
    assert (real.get_SDK_version()[0], bool(real.__version__)) == (stand_in.get_SDK_version()[0], True)
    for name, ours in vars(stand_in).items():
        if hasattr(ours, "__members__"):
            assert set(ours.__members__) - {"stream_buffer_overflow"} <= set(getattr(real, name).__members__)
        elif callable(ours) and name != "EyeTracker":
            assert list(inspect.signature(ours).parameters) == parameters(getattr(real, name)), name
    for name, ours in vars(TittaTracker).items():
        if isinstance(ours, property):
            theirs = getattr(real.EyeTracker, name)
            assert isinstance(theirs, property) and (theirs.fset or not ours.fset), name
        elif not name.startswith("_"):
            assert list(inspect.signature(ours).parameters) == parameters(getattr(real.EyeTracker, name)), (
                name
            )
    assert parameters(real.EyeTracker.__init__) == ["self", "address"]
    assert set(TittaTracker._STREAMS) <= set(real.EyeTracker.stream.__members__)
    assert real.notification_type.connection_lost.name == "connection_lost"


@pytest.mark.parametrize("address", [None, "127.0.0.1"])
def test_with_no_tracker_the_real_sdk_gives_one_clear_line(address, need):
    name = "tobii_research" if sys.version_info < (3, 11) else "TittaPy_v2"
    need(importlib.util.find_spec(name), f"{name} is not installed")
    with pytest.raises(TrackerError, match=r"\ANo Tobii tracker was found.*shows\.\Z"):
        connect("tobii", address=address)
