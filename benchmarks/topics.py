"""The method auto against MiniLM with K-means, which is given the true number of topics."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.cluster import KMeans

from analysis.topics import METHODS, find_topics
from analysis.topics.metrics import ami, nmi
from analysis.words.gloss import GlossVectors, load_gloss_vectors
from analysis.words.sentences import load_sentence_encoder
from analysis.words.spelling import plain
from benchmarks._common import PeakMemory, data_path
from benchmarks._querylogs import fair_log, read_public_log
from lelantus.querylog import log_tables


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks topics", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one seed, 25 topics and no large log")
    parser.add_argument("--large", type=int, default=50_000, help="queries in the large log; 0 for none")
    options = parser.parse_args(arguments)
    keywords = read_public_log(data_path("querylogs/vbs2018_queries.csv"))
    sentences = read_public_log(data_path("querylogs/robust_uqv_queries.csv"))
    if options.quick:
        sentences = sentences[sentences["topic"].isin(sentences["topic"].unique()[:25])]
    seeds, gloss = 1 if options.quick else 10, load_gloss_vectors()
    figures = _against_k_means(sentences[["query", "topic"]])
    figures["keywords"] = fair_scores(keywords, seeds)
    figures["sentences"] = fair_scores(sentences, min(seeds, 3))
    for column in ("user", "topic"):
        figures[f"keywords_half_of_{column}s"] = scores_on_halves(keywords, column, min(seeds, 3))
    figures["keywords_text_only"] = {
        method: _scores(keywords[["query", "topic"]], method, keywords["topic"].nunique())
        for method in METHODS
        if method != "gaze-forest"
    }
    for name in ("mc30", "rg65", "wordsim353"):
        figures[name] = word_pair_correlation(gloss, data_path(f"wordpairs/{name}.csv"))
    if options.large and not options.quick:
        figures["large"] = large_log_figures(options.large)
    return figures


def tables_of(log: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return log_tables(log.drop(columns="topic", errors="ignore"), Path("log"))


def fair_scores(log: pd.DataFrame, seeds: int) -> dict:
    return pd.DataFrame([_scores(fair_log(log, seed)) for seed in range(seeds)]).mean().to_dict()


def scores_on_halves(log: pd.DataFrame, column: str, seeds: int) -> dict:
    """Whether the settings carry over to a smaller log, of some of the users or some of the topics."""
    names, scores = sorted(set(log[column])), []
    for seed in range(seeds):
        half = log[column].isin(np.random.default_rng(seed).permutation(names)[: len(names) // 2])
        scores += [_scores(fair_log(part, seed)) for part in (log[half], log[~half])]
    return pd.DataFrame(scores).mean().to_dict()


def word_pair_correlation(gloss: GlossVectors, path: Path) -> float:
    pairs = pd.read_csv(path)
    codes, words = pd.factorize(pd.concat([pairs["word1"], pairs["word2"]]))
    scores = np.nan_to_num(gloss.relatedness(words)[tuple(codes.reshape(2, -1))])
    return float(spearmanr(scores, pairs["human_score"]).statistic)


def large_log_figures(n: int) -> dict:
    """A simulated log with every column: a task is a photo, and its queries are cut from its captions."""
    rng = np.random.default_rng(0)
    captions = pd.read_csv(data_path("flickr8k/captions.csv")).groupby("image")["caption"].agg(list).tolist()
    rows = []
    for task, photo in enumerate(rng.integers(len(captions), size=n // 4)):
        for order in range(4):
            words = [word for word in rng.choice(captions[photo]).split() if len(word) > 3] or ["photo"]
            query = " ".join(words[at] for at in np.sort(rng.permutation(len(words))[:4]))
            rows.append((f"u{task // 25}", photo, order, query, f"{photo}_{rng.integers(9)}"))
    log = fair_log(pd.DataFrame(rows, columns=["user", "topic", "order", "query", "shots"]), 0)
    start_s = time.perf_counter()
    with PeakMemory() as memory:
        clusters = find_topics(*tables_of(log)).clusters
    seconds = time.perf_counter() - start_s
    return {
        "queries": len(log),
        "seconds": seconds,
        "peak_mb": memory.peak_mb,
        "nmi": nmi(log["topic"], clusters),
    }


def _scores(log: pd.DataFrame, method: str = "auto", n_clusters: int | None = None) -> dict:
    topics = find_topics(*tables_of(log), method=method, n_clusters=n_clusters)
    truth = log["topic"]
    return {
        "nmi": nmi(truth, topics.clusters),
        "ami": ami(truth, topics.clusters),
        "found": len(topics.labels),
    }


def _against_k_means(log: pd.DataFrame) -> dict:
    """The peer has our own encoder, so the ratio is of what follows the embedding."""
    encoder, truth = load_sentence_encoder(), log["topic"]
    start_s = time.perf_counter()
    ours = find_topics(*tables_of(log)).clusters
    middle_s = time.perf_counter()
    peer = KMeans(truth.nunique(), random_state=0).fit_predict(
        encoder.encode(log["query"].map(plain).tolist())
    )
    return {
        "ratio": (middle_s - start_s) / (time.perf_counter() - middle_s),
        "nmi": nmi(truth, ours),
        "ami": ami(truth, ours),
        "peer_nmi": nmi(truth, peer),
        "peer_ami": ami(truth, peer),
    }
