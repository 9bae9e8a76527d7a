import json

import pytest
from PIL import Image

from lelantus.errors import UserError
from lelantus.progress import Cancelled
from lelantus.results import Selection, open_results
from lelantus.results.report import save_figures, write_report
from tests.outcome.studies import TRICKY, Report, beside, drawn_texts, one_trial
from tests.results import scripted
from tests.study.making import changed


def test_analysing_writes_one_file_that_accounts_for_the_study(scripted_study, lelantus):
    study = scripted_study
    study.save(changed(study.protocol, time_per_topic_s=200), "Too tiring")
    study.exclusions.exclude(study.recordings()[2].header.id, reason="Fell asleep")
    (study.recordings_path / "P09_0123456789ab.sqlite").write_bytes(b"broken")
    run = lelantus("analyse", study.path, "--json")
    path = study.path / "results" / "report.html"
    assert json.loads(run.out)["report"] == str(path)
    assert str(path) in run.err
    report = Report(path)
    assert all(address.startswith(("data:", "#")) for address in report.addresses)
    assert not report.tags & {"script", "link"}
    assert len(report.drawings) >= 5
    assert {"Too tiring", "Fell asleep", "P09_0123456789ab.sqlite", "NumPy"} <= set(report.cells)
    for fact in (
        "8 trials of 2 participants",
        "excluded 4 further",
        "up to 300 s",
        "250 Hz, from both eyes",
        "RMS-S2S",
        "paired t",
    ):
        assert fact in report.text
    assert "[lab to fill in: lighting]" in report.marked
    assert "imulated" not in report.text + str(report.drawings)
    assert str(study.path.parent) not in report.text


def test_users_text_stays_text_and_every_simulated_figure_says_so(scripted_study, tmp_path):
    study = beside(
        scripted_study,
        topics=[{"id": name, "text": f"{name} cats"} for name in TRICKY],
        conditions=[{"name": name} for name in TRICKY[1:3]],
    )
    study.save(changed(study.protocol, name="<script>x</script>"))
    for code in ("S1", "S2"):
        scripted.take_part(study, code, "simulated", query="<b>x</b>")
    with open_results(study.path) as results:
        findings = results.analyse(download=False)
        findings.rename(findings.topics["group"][0], TRICKY[3])
        report = Report(write_report(results, findings))
        files = save_figures(results, findings, tmp_path / "figures")
    assert set(TRICKY) <= set(report.cells)
    assert "script" not in report.tags
    assert "<script>x</script>" in report.text
    assert all("Simulated data" in texts for texts in report.drawings)
    assert "no eye tracker was used" in report.text
    assert len(files) == 2 * len(report.drawings)
    assert set(TRICKY) <= set(
        drawn_texts((tmp_path / "figures" / "shots-submitted-by-topic.svg").read_bytes())
    )
    assert TRICKY[3] in drawn_texts((tmp_path / "figures" / "topic-map.svg").read_bytes())
    with Image.open(tmp_path / "figures" / "gaze-quality.png") as picture:
        assert picture.width == 2400


def test_nothing_of_a_withdrawn_participant_is_left_or_written_again(scripted_study):
    with open_results(scripted_study.path) as stale, open_results(scripted_study.path) as results:
        findings, file = stale.latest_analysis(), results.recording("P02").path
        path, data = write_report(stale, findings), file.read_bytes()
        assert "P02" in Report(path).cells
        left = []

        def withdraw_meanwhile(fraction, message):
            if fraction > 0.5 and not left:
                left.append(results.withdraw("P02"))

        with pytest.raises(UserError, match="withdrawn"):
            write_report(stale, findings, progress=withdraw_meanwhile)
        assert not list(path.parent.glob("*.*"))
        file.write_bytes(data)
        with left[0].refreshed() as rest:
            report = Report(write_report(rest, findings))
    assert "P02" not in report.text + str(report.drawings)
    assert "have changed since their analysis" in report.text
    assert "Withdrawn, with all their data: 1 participant" in report.text


def test_a_bare_study_gets_what_can_be_computed_and_is_told_the_rest(scripted_study):
    study = beside(scripted_study)
    with open_results(study.path) as results:
        assert "There is no trial to analyse" in Report(write_report(results)).text
    task, recording = one_trial(study)
    with recording as script:
        script.begin(task)
        script.do("search", "text", "cats")
        script.t_ms += 2000
        script.session.end("time")
    with open_results(study.path) as results:
        text = Report(write_report(results, results.analyse(download=False))).text
    for statement in (
        "With one participant",
        "No shot has been judged",
        "No gaze was recorded",
        "one condition",
    ):
        assert statement in text
    assert "Shots submitted by topic" in text
    assert "nan" not in text.lower().replace("%", " ").replace("°", " ").split()


def test_a_selection_and_a_cancelled_run_leave_the_whole_report_alone(scripted_study):
    def cancel(fraction, message):
        if fraction > 0.3:
            raise Cancelled

    with open_results(scripted_study.path) as results:
        whole = scripted_study.path / "results" / "report.html"
        whole.write_text("earlier")
        with pytest.raises(Cancelled):
            write_report(results, progress=cancel)
        report = Report(write_report(results.select(Selection("P01")), results.latest_analysis()))
        with pytest.raises(UserError, match="web page"):
            write_report(results, path=scripted_study.file)
    assert whole.read_text() == "earlier"
    assert "It covers only P01" in report.text
    assert "P02" not in report.cells


def test_a_free_search_has_a_report_too(scripted_study, tmp_path):
    with scripted.recording(tmp_path / "free.sqlite", scripted_study.collection_path, "mouse") as script:
        script.begin()
        script.do("search", "text", "cats")
        script.look(1, 500)
        script.end()
    with open_results(tmp_path / "free.sqlite") as results:
        report = Report(write_report(results, results.analyse(download=False), tmp_path / "free.html"))
    assert "searched video freely" in report.text
    assert report.drawings
    assert all("Mouse pointer, not gaze" in texts for texts in report.drawings)
