"""Adds simulated participants to a study."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.search import Searcher, SearchSettings
from lelantus.session.recording import RecordingWriter
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.eye import SimulatedEye
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.simulation.searcher import Habits, SimulatedSearcher
from lelantus.session.simulation.vocabulary import Vocabulary
from lelantus.study.enrolment import Enrolment
from lelantus.study.judgements import study_truth
from lelantus.study.protocol import Protocol
from lelantus.study.study import Study
from tracker.calibration import validation_points
from tracker.quality import measure_validation

SETTLING_MS, MEASURING_MS, BREAK_MS = 400, 1000, 3000


def simulate(
    study: Study,
    participants: int = 8,
    *,
    qrels: Path | None = None,
    rate_hz: float = 60,
    seed: int = 0,
    progress: Progress = no_progress,
    tell: Callable[[str], object] = lambda note: None,
) -> list[Path]:
    """Returns their recordings. What is relevant comes from `qrels`, or else from the study's own."""
    paths = []
    with study.lock(), study.open_collection() as collection:
        relevant = _relevant_shots(study, collection, qrels)
        searchers = cache(partial(Searcher, collection))
        unsearchable: set[str] = set()
        for done in range(participants):
            enrolment = study.enrol(study.suggest_code("simulated"), "simulated")
            study.begin(enrolment)
            report = part_of(progress, done / participants, (done + 1) / participants)
            random = np.random.default_rng([seed, enrolment.slot])
            writer = RecordingWriter.create(enrolment.path, enrolment.header, durable=False)
            try:
                log = SimulatedLog(writer, SimulatedEye(enrolment.protocol.screen, rate_hz, random))
                _validate(log, enrolment.protocol, rate_hz)
                unsearchable |= _search_all(log, enrolment, searchers, relevant, random, report)
            except BaseException:
                writer.close()
                enrolment.path.unlink()
                raise
            writer.close()
            paths.append(enrolment.path)
    if unsearchable:
        tell(
            f"Their words find nothing for {', '.join(sorted(unsearchable))}, so there they browsed instead. "
            "For words to find pictures, add captions, or run lelantus understand with the models extra."
        )
    return paths


def _relevant_shots(study: Study, collection: Collection, qrels: Path | None) -> dict[str, set[str]]:
    topics = [topic.id for topic in study.protocol.topics]
    truth = study_truth(qrels, study.judged_path, topics, collection) if qrels else study.truth(collection)
    found = {} if truth is None else truth[truth["relevant"]].groupby("topic")["shot"].agg(set).to_dict()
    if missing := [topic for topic in topics if topic not in found]:
        raise UserError(
            f"Simulated searchers must know what is relevant, and nothing is for: {', '.join(missing)}. "
            "Give the study, or --qrels, a qrels file or a CSV of image and label with these topic ids."
        )
    return found


def _validate(log: SimulatedLog, protocol: Protocol, rate_hz: float) -> None:
    measurements = []
    for point in validation_points(protocol.calibration.points):
        log.fixate(point, SETTLING_MS)
        log.commit()
        log.wait(MEASURING_MS)
        measurements.append((point, log.commit()))
    result = measure_validation(measurements, protocol.screen, rate_hz)
    passed = not result.failures(protocol.calibration.limits)
    log.event("validation", purpose="calibration", passed=passed, result=result.model_dump(mode="json"))


def _search_all(
    log: SimulatedLog,
    enrolment: Enrolment,
    searchers: Callable[[SearchSettings], Searcher],
    relevant: Mapping[str, set[str]],
    random: np.random.Generator,
    progress: Progress,
) -> set[str]:
    """Returns the topics for which typing was of no use."""
    protocol, habits, unsearchable = enrolment.protocol, Habits.draw(random), set()
    keywords = {topic.id: topic.keywords for topic in protocol.topics}
    for done, task in enumerate(enrolment.tasks):
        if (topic := task.topic) is None:
            continue
        progress(done / len(enrolment.tasks), f"Simulating {enrolment.header.participant}: {topic}")
        log.wait(BREAK_MS)
        searcher = searchers(task.features.search_settings)
        vocabulary = Vocabulary(task.text, keywords[topic], searcher.collection, random)
        if task.features.text_search and not any(
            searcher.text(words, 1).shot_ids for words in vocabulary.own
        ):
            unsearchable.add(topic)
            task = replace(task, features=task.features.model_copy(update={"text_search": False}))
        session = SearchSession(searcher.collection, searcher, task, log)
        SimulatedSearcher(session, log, protocol.screen, relevant[topic], vocabulary, habits, random).search()
        log.commit()
    log.event("session_end", reason="finished")
    log.commit()
    return unsearchable
