"""Recordings to tables, topics and annotations."""
