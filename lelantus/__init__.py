"""Video search that knows which keyframe its user is looking at."""

__version__ = "0.1.0"
