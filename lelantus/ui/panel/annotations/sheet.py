"""What the annotations view shows, worked out on the results' thread."""

from typing import NamedTuple

import pandas as pd

from lelantus.results import Results
from lelantus.results.comparison import annotation_scores
from lelantus.results.decisions import Publication
from lelantus.results.findings import Findings


class Sheet(NamedTuple):
    findings: Findings
    annotations: pd.DataFrame
    summary: pd.DataFrame
    totals: dict[str, float]
    precision: float | None
    has_study_topics: bool
    published: Publication | None
    notes: list[str]


def make_sheet(results: Results, findings: Findings, by_discovered: bool) -> Sheet:
    has_study_topics = bool(findings.analysis.searches.subsessions["topic"].notna().any())
    if by_discovered:
        findings = findings.under_discovered_topics()
    annotations = findings.annotations
    return Sheet(
        findings,
        annotations,
        findings.summary,
        annotation_scores(annotations[annotations["chosen"]]),
        findings.precision,
        has_study_topics,
        results.published,
        findings.analysed.notes + findings.analysis.notes,
    )
