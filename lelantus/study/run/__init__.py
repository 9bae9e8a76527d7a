"""One participant's way from consent to thanks. The windows only show it, and call `Run.tick`."""

from lelantus.study.run.run import Run
from lelantus.study.run.sitting import Request, Sitting

__all__ = ["Request", "Run", "Sitting"]
