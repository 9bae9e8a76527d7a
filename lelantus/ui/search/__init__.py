"""The window that people search in."""
