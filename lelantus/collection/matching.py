"""Whether two thumbnails show the same scene, whatever the camera or the light did between them."""

import cv2
import numpy as np

BLOCKS = (4, 3)
SEARCH_PX = (10, 6)
FLAT_CONTRAST = 2.0
BAR_LEVEL = 12
CHANGED_LEVEL = 10


def difference(first: np.ndarray, second: np.ndarray) -> float:
    """The mean absolute difference, in levels of 255."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def _contrast(grey: np.ndarray) -> float:
    return cv2.meanStdDev(grey)[1].item()


def detail(thumbnail: np.ndarray) -> float:
    """The energy of the differences between neighbouring pixels."""
    return cv2.norm(thumbnail[1:, 1:], thumbnail[:-1, :-1], cv2.NORM_L2SQR)


def changed_share(first: np.ndarray, second: np.ndarray) -> float:
    """How much of the picture changed, apart from its exposure. A title or a passer-by changes little."""
    first, second = _without_bars(first, second)
    changes = np.subtract(first, second, dtype=np.int16)
    sample = np.sort(changes[::3, ::3], axis=None)
    changes = np.abs(changes - sample[len(sample) // 2])
    largest = np.maximum(np.maximum(changes[..., 0], changes[..., 1]), changes[..., 2])
    return np.count_nonzero(largest > CHANGED_LEVEL) / largest.size


def mixture_error(first: np.ndarray, middle: np.ndarray, last: np.ndarray) -> float:
    """From the middle picture to the nearest mixture of the others, over half the distance between them."""
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, middle, last)]
    moments = [[each.item() for each in cv2.meanStdDev(grey)] for grey in greys]
    if min(contrast for _, contrast in moments) < FLAT_CONTRAST:
        return 0.0

    def correlation(one: int, other: int) -> float:
        (mean, contrast), (other_mean, other_contrast) = moments[one], moments[other]
        variance = (
            cv2.norm(greys[one], greys[other], cv2.NORM_L2SQR) / greys[0].size - (mean - other_mean) ** 2
        )
        return (contrast**2 + other_contrast**2 - variance) / (2 * contrast * other_contrast)

    to_first, to_last, between = correlation(1, 0), correlation(1, 2), correlation(0, 2)
    explained = (to_first**2 + to_last**2 - 2 * to_first * to_last * between) / max(1 - between**2, 1e-6)
    return (2 * max(1 - explained, 0) / max(1 - between, 1e-6)) ** 0.5


def mismatch(first: np.ndarray, second: np.ndarray, limit: float | None = None) -> float:
    """0 if each block of one is found nearby in the other, at any brightness; about 0.5 if unrelated.

    With a limit, it only tells on which side of that it lies, and stops once it knows.
    """
    first, second = _without_bars(first, second)
    recoloured = _colour_change(first, second) / 100
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, second)]
    duller, richer = sorted(greys, key=_contrast)
    if _contrast(duller) < FLAT_CONTRAST:
        return 1.0
    if limit is not None and recoloured > limit:
        return recoloured
    unmatched = 1 - _block_correlation(richer, duller)
    if limit is None or unmatched > limit:
        unmatched = min(unmatched, 1 - _block_correlation(duller, richer))
    return max(unmatched, recoloured)


def _without_bars(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edge of a letterbox would match in any two frames."""
    lit = cv2.cvtColor(cv2.max(first, second), cv2.COLOR_RGB2GRAY) > BAR_LEVEL
    x, y, width, height = cv2.boundingRect(lit.view(np.uint8))
    if min(width, height) < 18:
        return first, second
    inside = np.s_[y + 1 : y + height - 1, x + 1 : x + width - 1]
    return first[inside], second[inside]


def _colour_change(first: np.ndarray, second: np.ndarray) -> float:
    """How far the mean colour turns, which neither brightening nor dimming does."""
    ours, theirs = (np.array(cv2.mean(picture)[:3]) for picture in (first, second))
    weaker, stronger = sorted((ours - ours.mean(), theirs - theirs.mean()), key=lambda tint: tint @ tint)
    gain = max(ours.sum(), theirs.sum()) / (min(ours.sum(), theirs.sum()) + 1)
    along = max(weaker @ stronger, 0) / (weaker @ weaker + 1)
    return float(np.linalg.norm(stronger - min(along, 2 * gain) * weaker))


def _block_correlation(source: np.ndarray, target: np.ndarray) -> float:
    """Each block's best normalised correlation, averaged with more say for blocks that show more."""
    height, width = source.shape
    across, down = SEARCH_PX
    total = weights = 0.0
    for row in range(BLOCKS[1]):
        top, bottom = row * height // BLOCKS[1], (row + 1) * height // BLOCKS[1]
        for column in range(BLOCKS[0]):
            left, right = column * width // BLOCKS[0], (column + 1) * width // BLOCKS[0]
            block = source[top:bottom, left:right]
            weight = max(_contrast(block) - 1, 0) ** 0.5
            if weight:
                area = target[max(top - down, 0) : bottom + down, max(left - across, 0) : right + across]
                total += weight * cv2.minMaxLoc(cv2.matchTemplate(area, block, cv2.TM_CCOEFF_NORMED))[1]
                weights += weight
    return total / weights if weights else 1.0
