import numpy as np

from lelantus.results import open_results
from lelantus.session.timeline import read_trials
from lelantus.study import Study


def test_simulated_searchers_leave_real_recordings_with_imperfect_gaze_and_judgement(simulated_study):
    study = Study(simulated_study)
    truth = study.truth(study.open_collection())
    relevant = set(truth[truth.relevant][["topic", "shot"]].itertuples(index=False, name=None))
    durations_ms, submitted = {True: [], False: []}, set()
    for recording in study.recordings():
        assert recording.kind == "simulated" and recording.closed
        assert 0.01 < np.isnan(recording.samples()["x"]).mean() < 0.1
        trials = read_trials(recording)
        assert [round(trial.used_ms / 1000) for trial in trials] == [90] * 4
        submitted |= {(trial.topic, shot) for trial in trials for shot in trial.basket}
        topics = {number: trial.topic for trial in trials for number in trial.queries}
        for look in recording.mapped_gaze().looks:
            if look.tile.role == "result":
                durations_ms[(topics[look.tile.query], look.tile.shot) in relevant].append(look.duration_ms)
    assert 1.05 < np.mean(durations_ms[True]) / np.mean(durations_ms[False]) < 1.8
    assert 0.5 < len(submitted & relevant) / len(submitted) < 1


def test_a_seed_repeats_a_search_and_a_label_file_can_say_what_is_relevant(
    lelantus, demo_collection, tmp_path
):
    labels = tmp_path / "labels.csv"
    labels.write_text("Image;Label\nevening-news.mp4;news\n")
    gaze = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        made = lelantus(
            "study",
            "new",
            tmp_path / name,
            "--collection",
            demo_collection,
            "--labels",
            labels,
            "--label",
            "news",
            "--minutes",
            0.3,
        )
        assert made.code == 0, made.err
        assert lelantus("study", "simulate", tmp_path / name, "--participants", 1, "--seed", seed).code == 0
        gaze.append(Study(tmp_path / name).recordings()[0].samples().tobytes())
    assert gaze[0] == gaze[1] != gaze[2]


def test_without_judgements_the_simulation_says_what_it_needs(lelantus, demo_collection, tmp_path):
    lelantus("study", "new", tmp_path, "--collection", demo_collection, "--topic", "Find a zebra")
    outcome = lelantus("study", "simulate", tmp_path)
    assert outcome.code == 1 and "--qrels" in outcome.err
    assert Study(tmp_path).recordings() == []


def test_on_recordings_the_default_ranks_at_least_as_well_as_the_baselines(simulated_study):
    with open_results(simulated_study) as results:
        scores = results.analyse(download=False).evaluation.query(
            "against == 'truth' and condition == 'all fixations'"
        )
    precision = scores.set_index("model")["average_precision"]
    assert precision["default"] > max(precision["paper's SVM"], precision["dwell threshold"]) - 0.03
