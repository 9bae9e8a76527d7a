"""Gaze assistance: what a searcher has looked at steers what they see next. See docs/methods/assistance.md."""
