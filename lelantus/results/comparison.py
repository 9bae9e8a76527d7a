"""The figures by which methods are compared on the same data."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.pipeline import Analysis
from analysis.topics.metrics import ami, nmi


def topic_agreement(analysis: Analysis) -> dict[str, float]:
    """Between the discovered topics and the study's. NaN with fewer than two of those."""
    known = analysis.searches.subsessions.dropna(subset="topic")
    measurable = known["topic"].nunique() > 1
    return {
        name: measure(known["topic"], known["cluster"]) if measurable else np.nan
        for name, measure in (("nmi", nmi), ("ami", ami))
    }


def annotation_scores(chosen: pd.DataFrame) -> dict[str, float]:
    """Precision is against the truth, and NaN without one. What nobody submitted is what gaze adds."""
    added = chosen[~chosen["submitted"]]
    return {
        "annotations": len(chosen),
        "precision": chosen["relevant"].astype(float).mean(),
        "unsubmitted": len(added),
        "unsubmitted_precision": added["relevant"].astype(float).mean(),
    }


def method_scores(analysis: Analysis) -> dict[str, Any]:
    """Annotated under the discovered topics, since under the study's own the clustering would not show."""
    annotations = analysis.regrouped().annotations
    return {
        "method": analysis.method,
        "topics": len(analysis.topics.labels),
        "unassigned": int((analysis.topics.clusters < 0).sum()),
        **topic_agreement(analysis),
        **annotation_scores(annotations[annotations["passes"]]),
    }
