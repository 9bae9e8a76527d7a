"""A query that found nothing is asked again once the collection has more to give."""

from functools import partial

from lelantus.search import Ranking
from lelantus.session.views import View
from lelantus.ui.background import Job
from lelantus.ui.search.page import SearchPage


class Retry:
    """It first tries out of sight, so that Back does not lead through a row of empty pages."""

    def __init__(self, page: SearchPage) -> None:
        self._page = page
        self._tried: tuple[View, int] | None = None
        self._job: Job | None = None

    def poll(self) -> None:
        session = self._page.session
        if not session or session.view.shot_ids or (self._job and not self._job.future.done()):
            return
        view, request = session.view, session.view.request
        if request is not None and self._tried != (state := (view, session.collection.snapshot().revision)):
            self._tried = state
            self._job = Job(
                self._page,
                lambda _: session.searcher.search(request),
                partial(self._take, view),
                lambda _: None,
            )

    def _take(self, view: View, ranking: Ranking) -> None:
        session = self._page.session
        # After Back, asking again would cut off the way forward.
        if ranking.shot_ids and session and session.view is view and not session.can_go(1):
            self._page.search_again()
