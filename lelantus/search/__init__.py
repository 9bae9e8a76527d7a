"""Queries to rankings."""
