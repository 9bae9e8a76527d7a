"""Pretrained models, behind small interfaces of arrays."""
