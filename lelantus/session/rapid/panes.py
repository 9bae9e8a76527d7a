"""A run's state as the panes of a layout. They hold all that is drawn, so replay paints the same."""

from collections.abc import Callable, Mapping
from typing import Any

from lelantus.session.geometry import fit
from lelantus.session.rapid.browsers import Browser, Pages
from lelantus.session.rapid.geometry import arrange, rapid_regions
from lelantus.session.rapid.run import RapidRun
from tracker.layouts import Pane, Rect, Tile

FLASHING = "The pictures flash. Do not start if flashing images have ever made you unwell. Space stops them."


def rapid_panes(
    run: RapidRun,
    width_px: int,
    height_px: int,
    aspect: float,
    aspect_of: Callable[[str], float | None],
    key_labels: Mapping[str, str],
) -> list[Pane]:
    """Only pictures at hand become tiles: `aspect_of` gives None for the others."""
    regions, browser = rapid_regions(width_px, height_px), run.on_view
    hints = [[command.key, command.label] for command in run.commands() if command.label]
    if isinstance(browser, Pages) and run.session.task.features.maybe:
        hints.insert(0, ["Shift+key", "Maybe"])
    if browser:
        stage = _pictures(run, browser, regions["rapid"], aspect, aspect_of, key_labels)
    else:
        stage = Pane("rapid", regions["rapid"], details=_card(run))
    return [
        Pane("rapid_status", regions["rapid_status"], details=_status(run)),
        stage,
        Pane("rapid_keys", regions["rapid_keys"], details={"hints": hints}),
    ]


def _pictures(
    run: RapidRun,
    browser: Browser,
    region: Rect,
    aspect: float,
    aspect_of: Callable[[str], float | None],
    key_labels: Mapping[str, str],
) -> Pane:
    shots, keyed = browser.shots, isinstance(browser, Pages)
    boxes, strip_px = arrange(region, browser.size, aspect, keyed)
    del boxes[len(shots) :]
    # Gaze on shots that are shown because they were marked would give the label away.
    role = "correction" if browser is run.correction else "result"
    tiles = tuple(
        Tile(shot, rank, run.query, role, fit(box, shape))
        for rank, (shot, box) in enumerate(zip(shots, boxes, strict=True), browser.position + 1)
        if (shape := aspect_of(shot))
    )
    details: dict[str, Any] = {
        "boxes": [list(box) for box in boxes],
        "strip_px": list(strip_px),
        "marks": [run.marks.grade(shot) if run.marks.is_saved(shot) else "saving" for shot in shots],
    }
    if keyed:
        details["keys"] = [key_labels.get(key, key) for key in browser.size.keys[: len(shots)]]
    elif run.stream and run.stage == "running":
        details["interval_ms"] = run.stream.frame_ms
    return Pane("rapid", region, tiles, details=details)


def _status(run: RapidRun) -> dict[str, Any]:
    browser = run.on_view or run.browser
    count, last = len(browser.shot_ids), browser.position + len(browser.shots)
    first = min(browser.position + 1, last)
    facts = [f"{first:,}{f'–{last:,}' if last > first else ''} of {count:,}"]
    if browser is run.stream:
        facts.append(f"{run.stream.interval_ms} ms")
    if browser is not run.correction:
        facts.append(f"{len(run.marks.unchecked):,} to check")
    correcting = (
        "Press the key of each relevant shot. Next drops the dashed ones"
        if any(run.marks.grade(shot) == "flagged" for shot in browser.shots)
        else "Check your marks. A shot's key changes its mark"
    )
    text = {
        "running": "Press J when you see a relevant shot",
        "held": "Paused",
        "paging": "Press the key of each relevant shot",
        "correcting": correcting,
    }.get(run.stage, "")
    return {"text": text, "facts": "  ·  ".join(facts), "share": round(last / max(count, 1), 4)}


def _card(run: RapidRun) -> dict[str, str]:
    count, position = len(run.marks.unchecked), run.browser.position
    if run.stage == "ready":
        text = (
            "Keep your eyes on the middle, and press J when you see a relevant shot. "
            "It marks the last few as well, and you check them afterwards."
        )
        if position:
            text += f"\n\nYou go on from shot {position + 1:,}. Home starts from the top."
        return {"title": "Press Space to start", "text": text, "warning": FLASHING}
    if count:
        why = "Time is nearly up. " if run.reason == "time" else "That was the last shot. " * run.exhausted
        stay = "it stays" if count == 1 else "they stay"
        rest = f"If you leave, {stay} in the basket" + (" as “maybe”." if run.stream else ".")
        title = f"Press Space to check your {'mark' if count == 1 else f'{count:,} marks'}"
        return {"title": title, "text": why + rest}
    if not run.browser.shot_ids:
        return {"title": "There are no shots to browse", "text": "Press Esc, and search for some."}
    if run.exhausted:
        return {"title": "That was the last shot", "text": "Press Esc to return to the results."}
    return {"title": "Your marks are checked", "text": f"Press Space to go on from shot {position + 1:,}."}
