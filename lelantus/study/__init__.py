"""A study's protocol, its participants and the researcher's decisions. docs/study-file.md has the formats."""

from lelantus.study.enrolment import Enrolment
from lelantus.study.protocol_file import is_study
from lelantus.study.study import Study

__all__ = ["Enrolment", "Study", "is_study"]
