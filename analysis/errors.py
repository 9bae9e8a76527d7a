"""Failures that the user can put right."""


class AnalysisError(Exception):
    """The data or an installed resource does not allow this. The message is one line, with the cause."""
