"""Camera motion from displacement vectors: a fit to each frame, and probabilities for a shot.

Points and moves are complex numbers, x + iy with y downwards, from the picture's centre. Their unit is the
side of a square with the picture's area. docs/methods/motion.md gives the method.
"""

import numpy as np

DIRECTIONS = ("pan-left", "pan-right", "tilt-up", "tilt-down", "zoom-out", "zoom-in")

FIT = np.dtype(
    [
        ("begin_s", "f8"),
        ("end_s", "f8"),
        ("move", "f8", 4),  # Pan right, tilt down, zoom in and roll.
        ("probability", "f8", 4),  # That each is more than noise.
        ("trust", "f8"),  # That the fit is the camera's, and not a subject's or chance.
        ("outliers", "f8"),  # The share of the evidence that moves otherwise.
    ]
)

STARTS = 20
ITERATIONS = 5
PARALLAX = 0.08
"""Near and far things move differently, so larger moves fit less exactly."""

STEP_S = 0.1
SMOOTHING_S = 0.8
DRIFT_PER_S = 0.004
EVEN_ODDS_TRAVEL = np.array([0.022, 0.022, 0.03, 0.03])
EVEN_ODDS_SHAKE_PER_S = 0.006
EVEN_ODDS_SUBJECT = 0.06
# A row's move must exceed these shares of the others. A zoom aimed a little off centre is no pan.
CROSSTALK = np.array([[0, 0.12, 0.2, 0.2], [0.12, 0, 0.2, 0.2], [0.08, 0.08, 0, 0.1], [0.1, 0.1, 0.1, 0]])


def fit_camera(points: np.ndarray, moves: np.ndarray, weights: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """A FIT, without its times, for each row of vectors, by EM. `noise` is each row's least deviation.

    A vector is the camera's, shift + scale * point with Gaussian noise, or an outlier, which is uniform.
    """
    points, moves = points.astype(np.complex64), moves.astype(np.complex64)
    weights, noise = weights.astype(np.float32) + 1e-9, noise.astype(np.float32)[:, None]

    def mean(values: np.ndarray, by: np.ndarray) -> np.ndarray:
        return (values * by).sum(axis=1, keepdims=True) / by.sum(axis=1, keepdims=True)

    shift, scale = _best_start(points, moves, weights, noise)
    widest = (noise + PARALLAX * np.sqrt(mean(_squared(shift + scale * points), weights))) ** 2
    outlier_area = np.pi * (4 * mean(_squared(moves), weights) + (12 * noise) ** 2)
    variance, share = widest, np.full_like(noise, 0.5)
    errors = _squared(moves - shift - scale * points)
    for _ in range(ITERATIONS):
        density = share * np.exp(-np.minimum(errors / (2 * variance), 30)) / (2 * np.pi * variance)
        inliers = weights * density / (density + (1 - share) / outlier_area)
        count = inliers.sum(axis=1, keepdims=True)
        share = (count / weights.sum(axis=1, keepdims=True)).clip(0.05, 0.95)
        centre = mean(points, inliers)
        spread = mean(_squared(points - centre), inliers) + 1e-4
        scale = mean(np.conj(points - centre) * moves, inliers) / spread
        shift = mean(moves, inliers) - scale * centre
        errors = _squared(moves - shift - scale * points)
        variance = np.clip(mean(errors, inliers) / 2, noise**2, widest)

    fits = np.zeros(len(points), FIT)
    # The picture moves against the camera.
    fits["move"] = np.hstack([-shift.real, -shift.imag, scale.real, scale.imag])
    of_scale = variance / (count * spread + 1e-9)
    of_shift = variance / (count + 1e-9) + of_scale * _squared(centre)
    fits["probability"] = _logistic(fits["move"] ** 2 / np.hstack([of_shift] * 2 + [of_scale] * 2) / 2 - 2)
    trust = _ramp(share, 0.12, 0.3) * _ramp(count, 2, 6) * _ramp(np.sqrt(spread), 0.14, 0.24)
    fits["trust"] = trust[:, 0]
    strays = (weights - inliers) * (errors > 25 * noise**2)
    fits["outliers"] = strays.sum(axis=1) / (weights.sum(axis=1) + 5)
    return fits


def _best_start(
    points: np.ndarray, moves: np.ndarray, weights: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of rest and the motions through pairs of vectors, the one with the most and the most widespread support.

    The background surrounds a subject and outspans a caption, so it wins even where it has fewer vectors.
    """
    levels = np.arange(1, STARTS + 1) * np.array([[0.7548777], [0.5698403]]) % 1  # Evenly spread pairs.
    cumulative = np.cumsum(weights, axis=1)
    picks = (cumulative[:, None] < levels.reshape(-1, 1) * cumulative[:, None, -1:]).sum(axis=2)
    (z1, z2), (m1, m2) = (np.split(np.take_along_axis(each, picks, 1), 2, axis=1) for each in (points, moves))
    scales = (m2 - m1) * np.conj(z2 - z1) / (_squared(z2 - z1) + 1e-4)
    scales[:, ::3] = 0
    shifts = (m1 + m2 - scales * (z1 + z2)) / 2
    shifts[:, 0] = 0
    errors = _squared(moves[:, None] - shifts[..., None] - scales[..., None] * points[:, None])
    tolerance = (2 * noise + PARALLAX * np.abs(moves))[:, None] ** 2
    support = weights[:, None] / (1 + errors / tolerance) ** 2
    x, y = points.real, points.imag
    sums = support @ np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=2)
    _, x, y, xx, yy, xy = np.moveaxis(sums / (sums[..., :1] + 1e-20), 2, 0)
    extent = np.maximum((xx - x * x) * (yy - y * y) - (xy - x * y) ** 2, 1e-8) ** 0.5
    best = np.argmax(sums[..., 0] * extent, axis=1)[:, None]
    return np.take_along_axis(shifts, best, 1), np.take_along_axis(scales, best, 1)


def shot_probabilities(fits: np.ndarray) -> dict[str, float]:
    """Of each direction, of `moving-camera` and of `moving-subject`, from one shot's fits in time order."""
    if not len(fits):
        return {}
    edges_s = np.append(fits["begin_s"][0], fits["end_s"])
    spans_s, length_s = np.diff(edges_s), edges_s[-1] - edges_s[0]
    expected = fits["move"] * fits["probability"] * fits["trust"][:, None]
    # Each fit also stands for the frames before it that have none.
    velocities = expected / (fits["end_s"] - fits["begin_s"])[:, None]
    path = np.vstack([np.zeros(4), np.cumsum(velocities * spans_s[:, None], axis=0)])

    # Averaged over a moment, a hand's shake cancels and a move does not.
    window_s = min(SMOOTHING_S, length_s / 2)
    starts_s = np.linspace(edges_s[0], edges_s[-1] - window_s, int(length_s / STEP_S) + 1)
    steps = np.column_stack(
        [
            np.interp(starts_s + window_s, edges_s, axis) - np.interp(starts_s, edges_s, axis)
            for axis in path.T
        ]
    ) * (length_s / len(starts_s) / window_s)
    allowance = DRIFT_PER_S * length_s / len(starts_s) + np.abs(steps) @ CROSSTALK.T
    gains = np.cumsum(np.stack([-steps, steps], axis=2) - allowance[..., None], axis=0)
    travel = (gains - np.minimum(np.minimum.accumulate(gains), 0)).max(axis=0)
    moves = _odds_to_probability(travel / EVEN_ODDS_TRAVEL[:, None])

    speeds = np.linalg.norm(velocities * (1, 1, 0.5, 0.5), axis=1)
    order = np.argsort(speeds)
    usual_speed = speeds[order][np.searchsorted(np.cumsum(spans_s[order]), length_s / 2)]
    shaking = _odds_to_probability(usual_speed / EVEN_ODDS_SHAKE_PER_S)
    # Where most of the picture moves and nothing fits, the camera is too quick to follow.
    lost = _ramp(np.average((1 - fits["trust"]) * fits["outliers"], weights=spans_s), 0.2, 0.6)
    subject = _odds_to_probability(np.average(fits["outliers"], weights=spans_s) / EVEN_ODDS_SUBJECT)
    return dict(zip(DIRECTIONS, moves[:3].ravel().tolist(), strict=True)) | {
        "moving-camera": float(max(moves.max(), shaking, lost)),
        "moving-subject": float(subject),
    }


def _squared(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def _ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip((values - low) / (high - low), 0, 1)


def _logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def _odds_to_probability(ratio: np.ndarray) -> np.ndarray:
    """The odds grow with the cube of a measure's ratio to its value at even odds."""
    return ratio**3 / (1 + ratio**3)
