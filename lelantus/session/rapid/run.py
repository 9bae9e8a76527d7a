"""One run through a ranking, from its first frame or page to the correction of its marks."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from lelantus.session.rapid.browsers import Browser, Pages, Stream
from lelantus.session.rapid.keys import PageSize
from lelantus.session.rapid.marks import Marks
from lelantus.session.search_session import SearchSession

Mode = Literal["rsvp", "rsvp2", "pages"]
Stage = Literal["ready", "running", "held", "paging", "break", "correcting", "left"]
CORRECTION_MS_PER_SHOT = 600
"""The paper's participant corrected 100 images a minute."""
CHANGEOVER_MS = 3000
LONGEST_PAGES_CORRECTION_MS = 120_000
FIRST_PAGE, CORRECTION_PAGE = PageSize(2, 2), PageSize(3, 3)


class Command(NamedTuple):
    key: str
    label: str
    do: Callable[[], None]


class RapidRun:
    """After an `earlier` run of the session, it begins at the first shot not passed, with the same marks."""

    def __init__(
        self, session: SearchSession, shot_ids: Sequence[str], mode: Mode, earlier: "RapidRun | None" = None
    ) -> None:
        self.session, self.mode, self.query = session, mode, session.view.query.number
        earlier = earlier if earlier and earlier.session is session else None
        self.marks: Marks = earlier.marks if earlier else Marks(session)
        self.passed: set[str] = earlier.passed if earlier else set()
        start = next((index for index, shot in enumerate(shot_ids) if shot not in self.passed), 0)
        features = session.task.features
        timing = features.rsvp_start_ms, features.rsvp_fastest_ms, features.rsvp_reaction_ms
        self.browser: Pages | Stream = (
            Pages(shot_ids, FIRST_PAGE, start)
            if mode == "pages"
            else Stream(shot_ids, PageSize(1, 2 if mode == "rsvp2" else 1), start, *timing)
        )
        self.stream = self.browser if isinstance(self.browser, Stream) else None
        self.correction = Pages((), CORRECTION_PAGE)
        self.exhausted = not shot_ids
        """Whether the end of the ranking has been passed."""
        self._painted: Sequence[str] = ()
        self._stopped_for_time = False
        self._enter("break" if self.exhausted else "ready" if self.stream else "paging", "start")

    @property
    def on_view(self) -> Browser | None:
        """None while a card of text is shown instead."""
        if self.stage == "correcting":
            return self.correction
        return self.browser if self.stage in ("running", "held", "paging") else None

    @property
    def to_load(self) -> Browser:
        """What is on view, or else what Space will show."""
        return self.on_view or (self.stage == "break" and self._next_correction()) or self.browser

    @property
    def due_ms(self) -> float:
        return self.stream.due_ms if self.stream else math.inf

    @property
    def correction_ms(self) -> float:
        """The time to keep for checking what is marked, and in RSVP what one more press would mark."""
        count = len(self.marks.unchecked)
        if not count:
            return 0
        if self.stream:
            return CHANGEOVER_MS + CORRECTION_MS_PER_SHOT * (count + self.stream.reach)
        return min(CHANGEOVER_MS + CORRECTION_MS_PER_SHOT * count, LONGEST_PAGES_CORRECTION_MS)

    @property
    def time_is_short(self) -> bool:
        """Someone who turns the pages themselves is stopped only once."""
        left_ms = self.session.time_left_ms
        if left_ms is None or (self._stopped_for_time and not self.stream):
            return False
        return left_ms < self.correction_ms

    def commands(self) -> list[Command]:
        """What the keys do now. One without a label is not shown."""
        if not self.session.active:
            return []
        unchecked, stage = bool(self.marks.unchecked), self.stage
        leave = Command("Esc", "Leave", lambda: self._enter("left", "key"))
        ending = [
            Command("Enter", "Check", self._correct),
            Command("Esc", "Leave", lambda: self._enter("break" if unchecked else "left", "key")),
        ]
        if stage == "break":
            return [*self._break_commands(unchecked), leave]
        if stage == "correcting":
            return [*self._page_commands(self.correction), leave]
        if isinstance(self.browser, Pages):
            return [*self._page_commands(self.browser), Command("Home", "", self._go_to_top), *ending]
        return [*self._stream_commands(self.browser), *(ending if stage != "ready" else [leave])]

    def press(self, key: str, maybe: bool = False) -> None:
        """`key` is a command's, or a tile's in `PageSize.keys`."""
        command = next((command for command in self.commands() if command.key == key), None)
        pages = self.on_view
        if command:
            command.do()
        elif self.session.active and isinstance(pages, Pages):
            shot = dict(zip(pages.size.keys, pages.shots, strict=False)).get(key)
            if shot and shot in self._painted:
                self.marks.toggle(shot, "maybe" if maybe and self.session.task.features.maybe else "relevant")

    def painted(self, shots: Sequence[str], began_ms: float) -> None:
        """These pictures are on the screen. No key acts on one that is not."""
        self._painted = shots
        if self.stream and self.on_view is self.stream and self.session.active:
            self.stream.show(shots, self.session.log.now_ms())
            if self.stage == "running":
                self.stream.time_frame(began_ms)

    def tick(self, is_loaded: Callable[[str], object]) -> None:
        """Call this often, and at `due_ms`. A frame waits for its pictures."""
        if self.on_view is not self.browser or not self.session.active:
            return
        if self.time_is_short:
            self._stopped_for_time = True
            self._enter("break", "time")
        elif self.session.log.now_ms() >= self.due_ms and all(map(is_loaded, self.browser.following)):
            self._go_on()

    def interrupt(self) -> None:
        """The searcher can no longer answer. What they had no time to answer will be shown again."""
        if self.stream and self.stage == "running":
            self.stream.rewind(self.session.log.now_ms())
            self._enter("held", "interrupted")

    def _stream_commands(self, stream: Stream) -> list[Command]:
        def change_speed(steps: int) -> None:
            stream.change_speed(steps)
            self._log("speed", interval_ms=stream.interval_ms)

        def step(steps: int) -> None:
            stream.forget()
            self._go_on() if steps > 0 else stream.turn(steps)

        speeds = [
            Command("A", "Slower", lambda: change_speed(-1)),
            Command("Z", "Faster", lambda: change_speed(1)),
        ]
        mark, top = Command("J", "Mark", self._mark), Command("Home", "", self._go_to_top)
        if self.stage == "running":
            return [mark, *speeds, Command("Space", "Pause", lambda: self._enter("held", "key"))]
        run = Command("Space", "Start", lambda: self._enter("running", "key"))
        if self.stage == "ready":
            return [run, *speeds, top]
        steps = [Command("F", "Back", lambda: step(-1)), Command("G", "Next", lambda: step(1))]
        return [mark, *speeds, run._replace(label="Go on"), *steps, top]

    def _page_commands(self, pages: Pages) -> list[Command]:
        def resize(steps: int) -> None:
            pages.resize(steps)
            self._log("size", rows=pages.size.rows, columns=pages.size.columns)

        def mark_all() -> None:
            self.marks.set_all(self._seen_of(pages), "relevant")
            self._go_on()

        return [
            Command("F", "Back", lambda: pages.turn(-1)),
            Command("G", "Next", self._go_on),
            Command("H", "All, and next", mark_all),
            Command("A", "Fewer", lambda: resize(-1)),
            Command("Z", "More", lambda: resize(1)),
        ]

    def _break_commands(self, unchecked: bool) -> list[Command]:
        def go_back() -> None:
            self.exhausted = False
            self._enter("held" if self.stream else "paging", "key")

        # An answer to the last frames may still be on its way.
        commands = [Command("J", "", self._mark)] if self.stream else []
        if unchecked:
            commands += [Command("Space", "Check", self._correct), Command("Enter", "", self._correct)]
        if self.browser.shot_ids and not self.time_is_short:
            goes_on = not (unchecked or self.exhausted)
            commands.append(Command("Space", "Go on", go_back) if goes_on else Command("F", "Back", go_back))
        return commands

    def _mark(self) -> None:
        if self.stream and (shots := self.stream.within_reach(self.session.log.now_ms())):
            self._log("mark", shots=shots)
            self.marks.flag(shots)

    def _go_on(self) -> None:
        browser = self.on_view or self.browser
        if browser is self.correction:
            self.marks.settle(self._seen_of(browser))
        else:
            self.passed.update(self._seen_of(browser))
        if browser.following:
            browser.turn(1)
        else:
            self.exhausted |= browser is self.browser
            self._enter("break", "end")

    def _go_to_top(self) -> None:
        self.browser.position = 0

    def _correct(self) -> None:
        if correction := self._next_correction():
            self.correction = correction
            self._enter("correcting", "key")

    def _next_correction(self) -> Pages | None:
        unchecked = self.marks.unchecked
        return Pages(unchecked, self.correction.size) if unchecked else None

    def _seen_of(self, browser: Browser) -> list[str]:
        return [shot for shot in browser.shots if shot in self._painted]

    def _enter(self, stage: Stage, reason: str) -> None:
        self.stage: Stage = stage
        self.reason = reason
        if self.stream:
            self.stream.halt()
            if self.on_view is not self.stream:
                self.stream.hide(self.session.log.now_ms())
        self._log(stage, reason=reason, rank=self.browser.position + 1, unchecked=len(self.marks.unchecked))

    def _log(self, action: str, **details: object) -> None:
        self.session.log.event("rapid", query=self.query, action=action, mode=self.mode, **details)
