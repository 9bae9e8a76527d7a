"""Fixations from gaze samples, the same live and offline. docs/methods/fixations.md has the method."""

from tracker.fixations.detector import FIXATION, FixationDetector, Fixations, detect_fixations
from tracker.fixations.settings import DetectorSettings

__all__ = ["FIXATION", "DetectorSettings", "FixationDetector", "Fixations", "detect_fixations"]
