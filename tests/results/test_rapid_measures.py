from dataclasses import replace

import pytest

from lelantus.results import Selection, open_results
from lelantus.results.attention import Attention
from lelantus.results.report.methods import methods_text
from lelantus.search import Request
from lelantus.session.queries import Refinement
from lelantus.session.rapid.panes import rapid_panes
from lelantus.session.rapid.run import RapidRun
from lelantus.session.task import Features
from tests.results import scripted
from tests.study.making import changed
from tracker.layouts import Layout

TOOLS = Features(preset="informedia", feedback=True)


def browse(script, mode, keys):
    """Looks at the first picture for 400 ms after each key. Returns the shots."""
    session, shots = script.session, []
    session.search("pages" if mode == "pages" else "rapid")
    run = RapidRun(session, session.view.shot_ids, mode)
    for key in keys:
        run.press(key)
        panes = rapid_panes(run, 1920, 1080, 4 / 3, lambda shot: 4 / 3, {})
        session.painted(Layout(script.t_ms, script.desk.placement, tuple(panes)))
        run.painted(run.on_view.shots, script.t_ms)
        shots.append(script.look(panes[1].tiles[0].rank, 400, pane=panes[1]))
    return shots


def take_part(study, act):
    enrolment = study.enrol("R", "real")
    study.begin(enrolment)
    task = next(task for task in enrolment.tasks if task.topic == "cats")
    with scripted.recording(enrolment.path, study.collection_path, header=enrolment.header) as script:
        script.begin(replace(task, features=TOOLS))
        outcome = act(script)
        script.end()
    with open_results(study.path) as results:
        return results.select(Selection(["R"])), outcome


def test_rsvp_gives_no_dwell_and_only_checked_marks_are_submissions(scripted_study):
    def act(script):
        script.session.search("text", "cats")
        shots = browse(script, "rsvp", ["Space", "Space", "G", "G", "J", "G"])
        flagged = script.session.ranked_basket()
        script.session.submit(shots[0])
        return shots, set(flagged) - {shots[0]}

    results, (shots, unchecked) = take_part(scripted_study, act)
    views = results.views
    assert unchecked and set(results.submissions["shot"]) == {shots[0], *unchecked}
    assert views.loc[views["submitted"], "shot"].tolist() == [shots[0]]
    assert set(views.loc[views["maybe"], "shot"]) == unchecked
    assert set(results.looks.query("paced")["shot"]) == set(shots)
    assert views["visible_ms"].sum() > 2000 and views["dwell_ms"].sum() == views["fixation_count"].sum() == 0
    missed = results.outcome.missed_shots.set_index("shot")["reason"]
    assert missed[shots[-1]] == "looked at and passed over"
    assert results.analyse(download=False).annotations["shot"].tolist() == [shots[0]]
    assert "Nor were looks at the frames of RSVP" in (methods := str(methods_text(results, None)))
    assert "unchecked RSVP marks" in methods


def test_manual_browsing_is_at_the_searchers_own_pace_and_counts(scripted_study):
    results, shots = take_part(scripted_study, lambda script: browse(script, "pages", ["", "G"]))
    assert not results.looks["paced"].any()
    assert results.views.set_index("shot")["dwell_ms"][shots].tolist() == pytest.approx([400, 400], abs=20)


def test_queries_without_text_share_a_page_only_if_they_ask_the_same(scripted_study):
    def act(script):
        session = script.session

        def ask(query):
            script.do("show", session.run(query))
            script.look(1, 300)

        for text in ("cats", "dogs", "Cats"):
            session.search("text", text)
            ask(session.refine(Refinement(group_by="video")))
            session.refine(Refinement())
        ask(session.ask("text", "maps"))
        session.refine(Refinement(("static-camera",)))
        ask(session.ask("text", "maps"))
        session.refine(Refinement())
        for shot in script.collection.shot_ids()[:2]:
            ask(session.ask("image", evidence=Request(images=(script.collection.keyframe_jpeg(shot),))))
            session.submit(shot)
            ask(session.ask("feedback"))

    attention = Attention(take_part(scripted_study, act)[0])
    assert sorted(attention.pages["title"]) == [
        *["An outside image"] * 2,
        *["More like the basket"] * 2,
        "Other filters · “cats” · grouped by video",
        "Other filters · “dogs” · grouped by video",
        "“maps”",
        "“maps” · static-camera",
    ]
    assert not any(attention.page(number).looks_elsewhere for number in attention.pages["page"])


def test_the_methods_say_what_each_condition_offered(scripted_study):
    offered = {"preset": "everything", "gaze_strip": False, "rsvp_fastest_ms": 200}
    conditions = [{"name": "helped", "features": offered}]
    scripted_study.save(changed(scripted_study.protocol, conditions=conditions), "New tools")
    results, _ = take_part(scripted_study, lambda script: script.session.search("text", "cats"))
    methods = str(methods_text(results, None))
    assert "“helped” used the preset “everything”, with gaze_strip = false, rsvp_fastest_ms = 200." in methods
    assert "gaze and clicks re-ranked the results not yet shown. Its RSVP began at 400 ms" in methods
