"""Failures that the user can put right."""


class TrackerError(Exception):
    """A tracker or an input file is at fault. The message is one line, with the cause and the fix."""


def abridged(value: object, most: int = 60) -> str:
    """For quoting a file in a message. One cell of a damaged file can be pages long."""
    text = " ".join(str(value).splitlines())
    return text if len(text) <= most else f"{text[:most]}…"
