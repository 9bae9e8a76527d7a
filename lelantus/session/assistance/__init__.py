"""Gaze assistance: what a searcher looked at steers what they see next. See docs/methods/assistance.md."""
