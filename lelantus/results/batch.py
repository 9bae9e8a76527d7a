"""A topic file searched without a person: the automatic and manual runs of TRECVID."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress
from lelantus.results.evaluation import MAX_RESULTS
from lelantus.search import Request, Searcher
from lelantus.study.judgements import match_topics
from lelantus.study.protocol import Topic
from lelantus.study.runs import Run
from lelantus.study.topics import TopicFile, label_topics, read_labels, read_topics, split_keywords


@contextmanager
def batch_topics(path: Path, collection: Collection, keywords: Path | None = None) -> Iterator[TopicFile]:
    """Within `with`, since video examples become temporary pictures. Of a table of labels, each is a topic.

    `keywords` is a topic file too, whose texts are the keywords that a person chose.
    """
    with TemporaryDirectory() as pictures:
        if labels := read_labels(path):
            read = TopicFile(
                [topic.model_copy(update={"keywords": ()}) for topic in label_topics(path, list(labels))]
            )
        else:
            read = read_topics(path, collection, Path(pictures))
        if keywords:
            read.topics = _with_keywords(
                read.topics, read_topics(keywords, collection, Path(pictures)).topics, keywords
            )
        yield read


def _with_keywords(topics: list[Topic], lists: list[Topic], path: Path) -> list[Topic]:
    ours = match_topics({each.id for each in lists}, [topic.id for topic in topics])
    if strangers := [each.id for each in lists if each.id not in ours]:
        raise UserError(
            f"{path} has keywords for {strangers[0]}, which is no topic. Start each line with a topic's id."
        )
    chosen = {ours[each.id]: each.keywords or split_keywords(each.text) for each in lists}
    return [topic.model_copy(update={"keywords": chosen.get(topic.id, topic.keywords)}) for topic in topics]


def request_for(searcher: Searcher, topic: Topic, limit: int = MAX_RESULTS) -> Request:
    """The automatic query, widened by the topic's own keywords."""
    request = searcher.topic_request(topic.text, [Path(example) for example in topic.examples])
    return replace(request, keywords=tuple(dict.fromkeys([*request.keywords, *topic.keywords])), limit=limit)


def run_topics(
    searcher: Searcher,
    topics: Sequence[Topic],
    name: str = "lelantus",
    limit: int = MAX_RESULTS,
    progress: Progress = no_progress,
) -> tuple[Run, list[str]]:
    """The run, which names shots by their ids, and what the searches had to do without."""
    run, notes = Run(name, {}, any(topic.keywords for topic in topics)), []
    for done, topic in enumerate(topics):
        progress(done / len(topics), f"Topic {topic.id}")
        start_s = time.perf_counter()
        try:
            ranking = searcher.search(request_for(searcher, topic, limit))
        except UserError as error:
            raise UserError(f"Topic {topic.id}: {error}") from error
        run.rankings[topic.id], run.elapsed_s[topic.id] = ranking.shot_ids, time.perf_counter() - start_s
        notes += [ranking.note] if ranking.note and ranking.shot_ids else []
    return run, list(dict.fromkeys(notes))


def with_public_names(run: Run, collection: Collection) -> Run:
    """As qrels made elsewhere name shots: by master-shot alias, a photo by its file, and else by id."""
    shot_ids = list({shot: None for shots in run.rankings.values() for shot in shots})
    names = {}
    for shot, alias in zip(collection.shots(shot_ids), collection.aliases(shot_ids), strict=True):
        names[shot.id] = alias or (_file_name(shot.video, shot.id, collection) if shot.is_image else shot.id)
    return replace(
        run, rankings={topic: [names[shot] for shot in shots] for topic, shots in run.rankings.items()}
    )


def _file_name(path: Path, shot_id: str, collection: Collection) -> str:
    """With as many of its folders as it takes to tell it apart. A run's columns cannot hold a space."""
    for parts in range(1, len(path.parts)):
        name = "/".join(path.parts[-parts:])
        with suppress(UserError):
            if len(name.split()) == 1 and collection.resolve(name) == [shot_id]:
                return name
    return shot_id
