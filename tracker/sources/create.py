"""From settings to a source. A driver is imported only when it is asked for."""

from tracker.errors import TrackerError
from tracker.screen import Screen
from tracker.sources.base import GazeSource
from tracker.sources.settings import Found, TrackerSettings


def create_source(settings: TrackerSettings, screen: Screen) -> GazeSource:
    """The named source, not yet open. `screen` scales streams that give gaze in pixels."""
    match settings.name:
        case "mouse":
            from tracker.sources.mouse import MouseSource

            return MouseSource()
        case "lsl":
            from tracker.sources.lsl import LslSource

            return LslSource(settings, screen)
        case "tobii":
            from tracker.sources.tobii import TobiiSource

            return TobiiSource(settings, screen)
        case "gazepoint":
            from tracker.sources.gazepoint import GazepointSource

            return GazepointSource(settings, screen)
    raise TrackerError("Replay needs the samples of a file. Read them, and pass them to ReplaySource.")


def discover(settings: TrackerSettings) -> list[Found]:
    """What is reachable of the kind that `settings` names. Blocks for a few seconds."""
    match settings.name:
        case "mouse":
            return [Found("Mouse pointer (not eye tracking)", settings)]
        case "lsl":
            from tracker.sources.lsl import discover_streams

            return discover_streams(settings)
        case "tobii":
            from tracker.sources.tobii import discover_tobii

            return discover_tobii(settings)
        case "gazepoint":
            from tracker.sources.gazepoint import discover_gazepoint

            return discover_gazepoint(settings)
    return []
