"""One participant's raw record, in one SQLite file that is complete in itself."""

from lelantus.session.recording.format import Event, Header, RecordingInUse, Run, ShotIdentity
from lelantus.session.recording.reader import Recording
from lelantus.session.recording.writer import RecordingWriter

__all__ = ["Event", "Header", "Recording", "RecordingInUse", "RecordingWriter", "Run", "ShotIdentity"]
