"""Video search that knows which keyframe its user is looking at."""

import os

__version__ = "0.1.0"

# By default NumPy's idle threads spin for long after each product, and take the cores from the window.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
