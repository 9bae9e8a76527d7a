"""Camera motion from displacement vectors: a fit to each frame, and probabilities for a shot.

Points and moves are complex numbers, x + iy with y downwards, from the picture's centre. Their unit is the
side of a square with the picture's area. docs/methods/motion.md gives the method.
"""

from typing import Any, NamedTuple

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

STARTS = 36
EXTENT_POWER = 1.75
OVERLAY_WEIGHT = 0.2
REST_WEIGHT = 0.6
"""Logos and captions rest whatever the camera does, so rest needs more support than a move."""
ITERATIONS = 4
STRAY = 6
"""Deviations from the camera, beyond which a vector belongs to a subject."""
PARALLAX = 0.08
"""Near and far things move differently, so larger moves fit less exactly."""

STEP_S = 0.1
SMOOTHING_S = 0.8
DRIFT_PER_S = 0.004
EVEN_ODDS_TRAVEL = np.array([0.022, 0.022, 0.03, 0.03])
EVEN_ODDS_SPEED = 0.006
EVEN_ODDS_SUBJECT = 0.06
# A row's move must exceed these shares of the others. A zoom aimed a little off centre is no pan.
CROSSTALK = np.array([[0, 0.12, 0.2, 0.2], [0.12, 0, 0.2, 0.2], [0.08, 0.08, 0, 0.1], [0.1, 0.1, 0.1, 0]])


def fit_camera(points: np.ndarray, moves: np.ndarray, weights: np.ndarray, noise: float) -> np.ndarray:
    """A FIT, without its times, for each row of vectors. `noise` is the least deviation of a vector."""
    points, moves = points.astype(np.complex64), moves.astype(np.complex64)
    weights = weights.astype(np.float32)[:, None] + 1e-9
    # Where few vectors are still, those belong to a logo or a caption.
    still = _squared(moves)[:, None] < (1.5 * noise) ** 2
    still_share = (weights * still).sum(axis=2, keepdims=True) / weights.sum(axis=2, keepdims=True)
    weights *= np.where(still, OVERLAY_WEIGHT + (1 - OVERLAY_WEIGHT) * ramp(still_share, 0.3, 0.5), 1)
    x, y, products = points.real, points.imag, np.conj(points) * moves
    terms = np.ones_like(x), x, y, x * x, y * y, x * y, moves.real, moves.imag, products.real, products.imag
    field = _Field(points[:, None], moves[:, None], np.stack(terms, axis=2), noise)
    motion, variance = _expectation_maximisation(field, weights, _best_start(field, weights))

    fits = np.zeros(len(points), FIT)
    shift, scale, count, centre, spread, extent = (each.ravel() for each in motion)
    # The picture moves against the camera.
    fits["move"] = np.column_stack([-shift.real, -shift.imag, scale.real, scale.imag])
    of_scale = variance.ravel() / (count * spread)
    of_shift = variance.ravel() / count + of_scale * _squared(centre)
    variances = np.column_stack([of_shift, of_shift, of_scale, of_scale])
    fits["probability"] = _logistic(fits["move"] ** 2 / variances / 2 - 2)
    total = weights.sum(axis=(1, 2))
    widespread = ramp(np.sqrt(spread), 0.14, 0.24) * ramp(extent, 0.01, 0.03)
    widespread *= ramp(extent / field.fit(weights).extent.ravel(), 0.4, 0.72)
    fits["trust"] = ramp(count / total, 0.12, 0.3) * ramp(count, 2, 6) * widespread
    # Noise moves faint vectors too, so a subject shows only in those of nearly full weight.
    strays = np.minimum(weights, 1) ** 64 * (field.errors(motion.shift, motion.scale) > STRAY**2 * variance)
    fits["outliers"] = strays.sum(axis=(1, 2)) / (total + 5)
    return fits


class _Motion(NamedTuple):
    """move = shift + scale * point, with the weight, centre and reach of the vectors that gave it."""

    shift: np.ndarray
    scale: np.ndarray
    support: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    extent: np.ndarray


class _Field(NamedTuple):
    """The axes of all arrays are frames, candidate motions and vectors."""

    points: np.ndarray
    moves: np.ndarray
    terms: np.ndarray
    noise: float

    def errors(self, shift: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return _squared(self.moves - shift - scale * self.points)

    def fit(self, weights: np.ndarray) -> _Motion:
        """By least squares."""
        sums = np.moveaxis(weights @ self.terms, 2, 0)[..., None]
        count = sums[0] + 1e-20
        _, x, y, xx, yy, xy, across, down, outwards, around = sums / count
        centre, mean = x + 1j * y, across + 1j * down
        xx, yy, xy = xx - x * x, yy - y * y, xy - x * y
        spread = xx + yy + 1e-4
        scale = (outwards + 1j * around - np.conj(centre) * mean) / spread
        return _Motion(
            mean - scale * centre, scale, count, centre, spread, np.maximum(xx * yy - xy**2, 1e-8) ** 0.5
        )


def _expectation_maximisation(
    field: _Field, weights: np.ndarray, motion: _Motion
) -> tuple[_Motion, np.ndarray]:
    """A vector follows the motion, with Gaussian noise, or is an outlier, which is uniform."""
    total = weights.sum(axis=2, keepdims=True)
    size = np.sqrt(
        _squared(motion.shift + motion.scale * motion.centre) + _squared(motion.scale) * motion.spread
    )
    variance = widest = (2 * field.noise + PARALLAX * size) ** 2 / 2
    mean_square = (weights * _squared(field.moves)).sum(axis=2, keepdims=True) / total
    outlier_area = np.pi * (4 * mean_square + (12 * field.noise) ** 2)
    errors = field.errors(motion.shift, motion.scale)
    for _ in range(ITERATIONS):
        share = (motion.support / total).clip(0.05, 0.95)
        density = share * np.exp(-np.minimum(errors / (2 * variance), 30)) / (2 * np.pi * variance)
        inliers = weights * density / (density + (1 - share) / outlier_area)
        motion = field.fit(inliers)
        errors = field.errors(motion.shift, motion.scale)
        variance = np.clip(
            (inliers * errors).sum(axis=2, keepdims=True) / motion.support / 2, field.noise**2, widest
        )
    return motion, variance


def _best_start(field: _Field, weights: np.ndarray) -> _Motion:
    """Of rest and the motions through pairs of vectors, the one with the most and the widest support.

    The background surrounds a subject and outspans a caption, so it wins even where it has fewer vectors.
    """
    levels = np.arange(1, STARTS + 1) * np.array([[0.7548777], [0.5698403]]) % 1  # Evenly spread pairs.
    cumulative = np.cumsum(weights, axis=2)
    picks = (cumulative < levels.reshape(-1, 1) * cumulative[..., -1:]).sum(axis=2, keepdims=True)
    (z1, z2), (m1, m2) = (np.split(np.take_along_axis(each, picks, 2), 2, axis=1) for each in field[:2])
    scale = (m2 - m1) * np.conj(z2 - z1) / (_squared(z2 - z1) + 1e-4)
    scale[:, ::3] = 0
    shift = (m1 + m2 - scale * (z1 + z2)) / 2
    shift[:, 0] = 0
    tolerance = (3 * field.noise + PARALLAX * np.abs(field.moves)) ** 2
    for _ in range(2):
        motions = field.fit(weights / (1 + field.errors(shift, scale) / tolerance) ** 2)
        shift, scale = motions[:2]
    at_rest = _squared(shift) + _squared(scale) / 4 < (2 * field.noise) ** 2
    best = np.argmax(
        motions.support * motions.extent**EXTENT_POWER * np.where(at_rest, REST_WEIGHT, 1),
        axis=1,
        keepdims=True,
    )
    return _Motion(*(np.take_along_axis(each, best, 1) for each in motions))


def shot_probabilities(fits: np.ndarray, fallback: np.ndarray | None = None) -> dict[str, float]:
    """Of each direction, of `moving-camera` and of `moving-subject`, from one shot's fits in time order.

    `fallback` holds another method's fits, which stand in as far as these are not trusted.
    """
    if not len(fits):
        return {}
    # Each fit also stands for the frames before it that have none.
    edges_s = np.append(fits["begin_s"][0], fits["end_s"])
    spans_s = np.diff(edges_s)
    velocities, distrust = _velocities(fits), 1 - fits["trust"]
    if fallback is not None and len(fallback):
        nearest = np.searchsorted(fallback["end_s"][:-1], fits["end_s"] - spans_s / 2)
        velocities += distrust[:, None] * _velocities(fallback)[nearest]
    # A lone fit that differs from both of its neighbours followed a subject.
    mirrored = velocities.take([1, *range(len(fits)), len(fits) - 2], axis=0, mode="clip")
    before, after = mirrored[:-2], mirrored[2:]
    steady = velocities.clip(np.minimum(before, after), np.maximum(before, after))
    moves = _probability(_travel(steady, edges_s) / EVEN_ODDS_TRAVEL[:, None])

    speeds = np.linalg.norm(velocities * (1, 1, 0.5, 0.5), axis=1)
    shares, order = spans_s / spans_s.sum(), speeds.argsort()
    usual_speed = speeds[order[shares[order].cumsum().searchsorted(0.5)]]
    # Where most of the picture moves and nothing fits, the camera is too quick to follow.
    lost = ramp((distrust * fits["outliers"]) @ shares, 0.2, 0.6)
    return dict(zip(DIRECTIONS, moves[:3].ravel().tolist(), strict=True)) | {
        "moving-camera": float(max(moves.max(), _probability(usual_speed / EVEN_ODDS_SPEED), lost)),
        "moving-subject": float(_probability(fits["outliers"] @ shares / EVEN_ODDS_SUBJECT)),
    }


def _velocities(fits: np.ndarray) -> np.ndarray:
    """Expected values, in which a doubtful move counts for little."""
    return fits["move"] * fits["probability"] * (fits["trust"] / (fits["end_s"] - fits["begin_s"]))[:, None]


def _travel(velocities: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """The furthest that each kind of move goes each way in any stretch of the shot, beyond its allowance."""
    path = np.vstack([np.zeros(4), np.cumsum(velocities * np.diff(edges_s)[:, None], axis=0)])
    length_s = edges_s[-1] - edges_s[0]
    # Averaged over a moment, a hand's shake cancels and a move does not.
    window_s = min(SMOOTHING_S, length_s / 2)
    starts_s = np.linspace(edges_s[0], edges_s[-1] - window_s, int(length_s / STEP_S) + 1)
    step_s = length_s / len(starts_s)
    ends = np.array([np.interp([starts_s, starts_s + window_s], edges_s, axis) for axis in path.T])
    steps = (ends[:, 1] - ends[:, 0]).T * step_s / window_s
    allowance = DRIFT_PER_S * step_s + np.abs(steps) @ CROSSTALK.T
    gains = np.cumsum(np.stack([-steps, steps], axis=2) - allowance[..., None], axis=0)
    return (gains - np.minimum(np.minimum.accumulate(gains), 0)).max(axis=0)


def ramp(values: Any, low: float, high: float) -> np.ndarray:
    """0 at `low` and 1 at `high`, which may be the smaller, and level beyond both."""
    return np.minimum(np.maximum((values - low) / (high - low), 0), 1)


def _squared(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def _logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def _probability(ratio: Any) -> np.ndarray:
    """The odds grow with the cube of a measure's ratio to its value at even odds."""
    return ratio**3 / (1 + ratio**3)
