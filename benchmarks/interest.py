"""Interest models on people's real gaze, with people and topics held out, paired over seeded splits.

python -m benchmarks interest [--quick] [--splits N] [--seed N]
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd

from analysis.interest.baselines import ClicksOnly, DwellThreshold
from analysis.interest.evaluation import CLICKS, DEFAULT, DWELL, PAPER, Scorer
from analysis.interest.model import InterestModel
from analysis.interest.paper import PaperModel
from analysis.interest.searches import Searches
from analysis.metrics import detection_scores, scored_average_precision
from analysis.parallel import parallel_map
from benchmarks._common import data_path
from benchmarks._gaze_studies import read_study

UNWEIGHTED = "paper's SVM, no class weights"
ONE_PERSON, POOLED = "one person's gaze", "pooled gaze"
_POOLED_PEOPLE = 3


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks interest", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two splits")
    parser.add_argument("--splits", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args(arguments)
    seeds = range(options.seed, options.seed + (2 if options.quick else options.splits))
    figures: dict = {"splits": len(seeds)}
    cpu_s = pd.Series(0.0, [DEFAULT, PAPER])
    for name in ("gazere", "cocosearch18"):
        subsessions, views, truth = read_study(data_path("gaze") / name)
        work = partial(score_split, Searches.of(subsessions, views), truth)
        rows = pd.concat(parallel_map(work, seeds, jobs=options.jobs))
        cpu_s += rows.groupby("model")["cpu_s"].sum()[cpu_s.index]
        figures[name] = {task: _report(name, task, part) for task, part in rows.groupby("task")}
    return {"ratio": round(cpu_s[DEFAULT] / cpu_s[PAPER], 3), **figures}


def score_split(searches: Searches, truth: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Trains on five eighths of the people and half of the topics, and tests on the others of both."""
    rng = np.random.default_rng(seed)
    people, topics = (searches.subsessions[column] for column in ("participant", "topic"))
    trained_people, tested_people = np.split(
        rng.permutation(sorted(set(people))), [people.nunique() * 5 // 8]
    )
    trained_topics = topics.isin(rng.permutation(sorted(set(topics)))[: topics.nunique() // 2])
    train = searches.select(people.isin(trained_people) & trained_topics)
    test = searches.select(people.isin(tested_people) & ~trained_topics)
    few = searches.select(people.isin(tested_people[:_POOLED_PEOPLE]) & ~trained_topics)
    few = few.without_submissions()
    alone = test.regroup(test.subsessions["subsession"])
    blind = alone.without_submissions()
    by_page = train.regroup(train.subsessions["subsession"])

    rows = []
    for task, tested, labels in [
        (ONE_PERSON, blind, blind.lookup(alone.shots, "submitted_by")),
        (POOLED, few, few.relevance(truth)),
    ]:
        fixated = tested.shots["fixation_count"].to_numpy() > 0
        right = labels[fixated] > 0
        for name, scorer in _scorers(seed).items():
            start_s = time.process_time()
            if task == ONE_PERSON:
                scores = _fit_for_one_person(scorer, train, by_page).predict_submissions(tested)[fixated]
            else:
                scores = scorer.fit(train).score_shots(tested)[fixated]
            precision = scored_average_precision(right, scores["score"])
            f1 = detection_scores(right, scores["passes"])["f1"]
            rows.append((seed, task, name, precision, f1, time.process_time() - start_s))
    return pd.DataFrame(rows, columns=["seed", "task", "model", "average_precision", "f1", "cpu_s"])


def _fit_for_one_person(scorer: Scorer, by_topic: Searches, by_page: Searches) -> Scorer:
    """Our first stage is of one person already, and holds topics out to tune itself. The others pool."""
    if not isinstance(scorer, InterestModel):
        return scorer.fit(by_page)
    return scorer.fit(by_topic).fit_threshold(by_page)


def _scorers(seed: int) -> dict[str, Scorer]:
    return {
        DEFAULT: InterestModel(),
        PAPER: PaperModel(random_state=seed),
        UNWEIGHTED: PaperModel(weigh_classes=False, random_state=seed),
        DWELL: DwellThreshold(),
        CLICKS: ClicksOnly(),
    }


def _report(data: str, task: str, rows: pd.DataFrame) -> dict:
    precision = rows.pivot(index="seed", columns="model", values="average_precision")
    gains = precision.rsub(precision[DEFAULT], axis=0)
    table = rows.groupby("model", sort=False)[["average_precision", "f1"]].mean()
    table = table.assign(our_gain=gains.mean(), gain_sd=gains.std(), splits_won=(gains > 0).sum()).round(3)
    print(f"{data}, {task} (no clicks were logged, so clicks only is chance)\n{table.to_string()}\n")
    return {"average_precision": table["average_precision"].to_dict(), "gain": table.at[PAPER, "our_gain"]}
