"""Gaze in, fixations on rectangles out."""
