"""Simulated searchers. They drive the real session and recording, and say nothing about people."""
