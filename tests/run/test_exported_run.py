import pandas as pd

from benchmarks._participant import submit_another
from tests.run.lab import QUESTIONS, wait_until
from tests.study.making import changed


def submit(lab):
    session = lab.go_to("search").run.session
    count = len(session.basket)
    submit_another(lab.window)
    wait_until(lambda: len(session.saved_basket()) > count)
    return session.task.topic, session.saved_basket()[0]


def skip(lab):
    lab.run.skip()
    wait_until(lambda: lab.run.step.kind != "search")


def test_a_resumed_run_is_exported_whole_and_apart_from_practice_and_the_mouse(lab, lelantus, tmp_path):
    conditions = [{"name": "all"}, {"name": "text", "features": {"similar": False}}]
    lab.design(tutorial={"enabled": True}, questionnaires=QUESTIONS, conditions=conditions).open()
    planned = [(task.topic, task.condition) for task in lab.run.enrolment.tasks[1:]]
    submit(lab)
    skip(lab)
    submitted = [submit(lab)]
    lab.run.note("Sneezed")
    lab.run.interrupt()
    lab.finish()
    submitted.append(submit(lab.open(resume=True)))
    skip(lab)
    submitted.append(submit(lab))
    recording = lab.finish()
    lab.study.save(changed(lab.study.protocol, tracker={"name": "mouse"}), "The tracker is away")
    submit(lab.open("P02"))
    skip(lab)
    submit(lab)
    lab.run.stop()
    lab.finish()

    assert lelantus("export", lab.study.path, "--out", tmp_path / "tables").code == 0

    def rows(table, *columns):
        found = pd.read_csv(tmp_path / "tables" / f"{table}.csv", dtype=str, keep_default_na=False)
        return list(found[list(columns)].itertuples(index=False, name=None))

    assert rows("trials", "participant", "topic", "condition") == [("P01", *each) for each in planned]
    assert rows("submissions", "topic", "shot") == submitted
    assert rows("left_out_trials", "data_kind", "tutorial") == [
        ("real", "True"),
        ("mouse", "True"),
        ("mouse", "False"),
    ]
    answers = [("age", ""), ("ease", "1"), ("ease", "2"), ("remarks", "")]
    assert rows("answers", "question", "topic") == answers
    assert rows("validations", "purpose") == [("calibration",), ("drift",)] * 2
    assert {("note", "1"), ("pause", "1")} <= set(rows("actions", "kind", "topic"))
    assert ("interruption", "1") in rows("gaps", "reason", "topic")
    assert rows("trials", "end_reason", "finished") == [("skipped", "False")] * 2
    assert rows("participants", "participant", "ending") == [("P01", "finished"), ("P02", "stopped")]
    assert "The tracker is away" in (tmp_path / "tables" / "about.txt").read_text(encoding="utf-8")
    assert rows("samples", "participant") == [("P01",)] * len(recording.samples())
