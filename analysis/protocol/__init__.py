"""The gaze paper's three experiments, on any study. docs/methods/protocol.md describes them."""

from analysis.protocol.run import Reproduction, reproduce

__all__ = ["Reproduction", "reproduce"]
