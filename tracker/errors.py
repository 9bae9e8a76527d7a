"""Failures that the user can put right."""


class TrackerError(Exception):
    """A tracker or an input file is at fault. The message is one line, with the cause and the fix."""
