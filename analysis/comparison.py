"""Differences between conditions, with effect sizes and intervals. The participant is the unit."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from scipy.special import gammaln

from analysis.errors import AnalysisError

COMPARISON_COLUMNS = {
    "first": "One condition",
    "second": "The condition compared with it",
    "design": "paired, independent, or partly paired where only some participants did both",
    "n_first": "Participants with a value in the first condition",
    "n_second": "Participants with a value in the second condition",
    "n_paired": "Participants with a value in both",
    "mean_first": "Mean of participants' means in the first condition",
    "mean_second": "Mean of participants' means in the second condition",
    "difference": "mean_second − mean_first",
    "low": "Lower end of the difference's confidence interval",
    "high": "Upper end of the difference's confidence interval",
    "effect_size": "Hedges' g: the difference over the root of the two conditions' mean variance",
    "effect_low": "Lower end of the effect size's confidence interval",
    "effect_high": "Upper end of the effect size's confidence interval",
    "p_value": "Of the two-sided t-test",
    "p_adjusted": "p_value after Holm's correction for the number of pairs of conditions",
}
_ROUNDING = 1e-12


def summarise_conditions(
    trials: pd.DataFrame, measure: str, *, by: str = "condition", confidence: float = 0.95
) -> pd.DataFrame:
    """For each value of `by`: `participants`, `mean`, `sd`, and the mean's t interval, `low` to `high`."""
    means = _participant_means(trials, measure, by, confidence)
    table = pd.DataFrame({"participants": means.count(), "mean": means.mean(), "sd": means.std()})
    margin = stats.t.ppf((1 + confidence) / 2, table["participants"] - 1) * means.sem()
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin).rename_axis(by).reset_index()


def compare_conditions(
    trials: pd.DataFrame, measure: str, *, by: str = "condition", confidence: float = 0.95
) -> pd.DataFrame:
    """COMPARISON_COLUMNS for each two conditions. What too few participants do not allow is NaN.

    `trials` has `participant`, `by` and `measure`. A person's trials in a condition are averaged first, since
    they are not independent. Trials with no value are left out.
    """
    means = _participant_means(trials, measure, by, confidence)
    rows = [
        {"first": first, "second": second, **_compare(means[first], means[second], confidence)}
        for first, second in combinations(means.columns, 2)
    ]
    table = pd.DataFrame(rows, columns=list(COMPARISON_COLUMNS))
    ordered = table["p_value"].dropna().astype(float).sort_values()
    table["p_adjusted"] = (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
    return table


def _participant_means(trials: pd.DataFrame, measure: str, by: str, confidence: float) -> pd.DataFrame:
    if missing := [column for column in ("participant", by, measure) if column not in trials]:
        raise AnalysisError(f"The trials lack the column {', '.join(missing)}.")
    if not 0 < confidence < 1:
        raise AnalysisError(f"The confidence must be between 0 and 1, not {confidence}.")
    try:
        values = trials[measure].astype(float)
    except (TypeError, ValueError):
        raise AnalysisError(f"{measure} must hold numbers to be compared.") from None
    return (
        values.groupby([trials["participant"], trials[by].rename("condition")], observed=True)
        .mean()
        .unstack()
    )


def _compare(first: pd.Series, second: pd.Series, confidence: float) -> dict[str, object]:
    both = first.notna() & second.notna()
    n_first, n_second, n_paired = int(first.count()), int(second.count()), int(both.sum())
    difference = second.mean() - first.mean()
    design = (
        "independent" if not n_paired else "paired" if n_first == n_second == n_paired else "partly paired"
    )
    row = {
        "design": design,
        "n_first": n_first,
        "n_second": n_second,
        "n_paired": n_paired,
        "mean_first": first.mean(),
        "mean_second": second.mean(),
        "difference": difference,
    }
    spread = np.sqrt((first.var() + second.var()) / 2)
    if not spread > _ROUNDING:
        return row
    error, freedom = _standard_error(first, second, both)
    if not error > _ROUNDING:
        return row
    margin = stats.t.ppf((1 + confidence) / 2, freedom) * error
    # The spread rests on both conditions, less so the more they are correlated (Cousineau, 2020).
    overlap = _correlation(first, second, both) ** 2 * n_paired**2 / (n_first * n_second)
    spread_freedom = (n_first + n_second - 2) / (1 + overlap)
    low, high = (
        _noncentrality(difference / error, spread_freedom, (1 + side * confidence) / 2) for side in (1, -1)
    )
    return row | {
        "low": difference - margin,
        "high": difference + margin,
        "effect_size": difference / spread * _unbiasing(spread_freedom),
        "effect_low": low * error / spread,
        "effect_high": high * error / spread,
        "p_value": 2 * stats.t.sf(abs(difference) / error, freedom),
    }


def _standard_error(first: pd.Series, second: pd.Series, both: pd.Series) -> tuple[float, float]:
    """With its degrees of freedom, by the partially overlapping t-test (Derrick, Toher and White, 2017).

    That is the paired test where everyone did both conditions, and Welch's where nobody did.
    """
    n_first, n_second, n_paired = first.count(), second.count(), both.sum()
    n_unpaired = n_first + n_second - 2 * n_paired
    parts = np.array([first.var() / n_first, second.var() / n_second])
    shared = _correlation(first, second, both) * first.std() * second.std() * n_paired / (n_first * n_second)
    welch = parts.sum() ** 2 / (parts**2 / [n_first - 1, n_second - 1]).sum()
    freedom = n_paired - 1 + (welch - n_paired + 1) * n_unpaired / (n_first + n_second)
    return float(np.sqrt(max(parts.sum() - 2 * shared, 0))), float(freedom)


def _correlation(first: pd.Series, second: pd.Series, both: pd.Series) -> float:
    varies = first[both].std() > _ROUNDING and second[both].std() > _ROUNDING
    return float(first.corr(second)) if varies else 0.0


def _unbiasing(freedom: float) -> float:
    """Hedges' (1981) correction."""
    return float(np.exp(gammaln(freedom / 2) - gammaln((freedom - 1) / 2)) / np.sqrt(freedom / 2))


def _noncentrality(t: float, freedom: float, below: float) -> float:
    """The noncentrality under which a share `below` of t values is under `t`."""
    # Integrating over the spread's quantiles stays finite where SciPy's noncentral t gives NaN.
    spreads = np.sqrt(stats.chi2.ppf((np.arange(2000) + 0.5) / 2000, freedom) / freedom)
    reach = abs(t) * spreads[-1] + 10
    return float(brentq(lambda shift: stats.norm.cdf(t * spreads - shift).mean() - below, -reach, reach))
