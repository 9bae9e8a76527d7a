"""Acquisition and saving, in a process of their own so that a busy or dead window costs no sample."""
