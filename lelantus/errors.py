"""Failures that the user can put right."""

from analysis.errors import AnalysisError
from tracker.errors import TrackerError


class UserError(Exception):
    """The message is one line, with the cause and the fix."""


EXPECTED_ERRORS = (UserError, TrackerError, AnalysisError, OSError)
"""Shown to the user as a message. Anything else is a bug, and keeps its traceback."""


def describe_error(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return str(error)
