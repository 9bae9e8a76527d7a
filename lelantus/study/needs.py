"""What a study's conditions need of the collection and of this machine."""

from collections.abc import Iterable
from importlib import import_module

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS, UserError, describe_error
from lelantus.search import Searcher, SearchSettings
from lelantus.search.concepts import names
from lelantus.session.task import Features

FIX = "Run lelantus understand on it (and amend a study that is under way), or turn that off."


def ready_searchers(collection: Collection, offered: Iterable[Features]) -> dict[SearchSettings, Searcher]:
    """With their models loaded, so that no countdown waits. A missing one is refused, not done without."""
    searchers: dict[SearchSettings, Searcher] = {}
    for features in offered:
        settings = features.search_settings
        if settings not in searchers:
            searchers[settings] = Searcher(collection, settings)
            try:
                searchers[settings].warm_up()
            except EXPECTED_ERRORS as error:
                raise UserError(
                    f"This study searches with a model that this machine lacks. {describe_error(error)}"
                ) from error
        if features.gaze_assistance:
            import_module("lelantus.session.assistance.beliefs")
        if features.best_of:
            searchers[settings].people()
    return searchers


def shortfalls(collection: Collection, features: Features) -> list[str]:
    """What the condition offers that the collection cannot give."""
    snapshot = collection.snapshot()
    reach = {name: pin.rows for name, pin in snapshot.features.items()}
    found = []
    if (
        features.text_search
        and not (features.embeddings and reach.get("embedding"))
        and not collection.has_text()
    ):
        fix = (
            "turn on Ranking → Match pictures by meaning"
            if reach.get("embedding")
            else "run lelantus understand on it"
        )
        found.append(
            "Typed words will match only file names, since the collection has no transcripts or captions. "
            f"Add some, or {fix}."
        )
    if features.face_search and not reach.get("face_embedding"):
        found.append(f"Searching for a face is on, but the collection has not been analysed for faces. {FIX}")
    if features.best_of and not reach.get("embedding") and set(names(collection, snapshot)) <= {"motion"}:
        found.append(f"Best-of sets are on, but the collection has not been analysed for concepts. {FIX}")
    if features.embeddings and 0 < reach.get("embedding", 0) < snapshot.shots:
        share = f"{reach['embedding']:,} of {snapshot.shots:,}"
        found.append(f"Matching by meaning is on, but only {share} shots have been analysed for it. {FIX}")
    return found
