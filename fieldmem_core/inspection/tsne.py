"""Places in the unit square for unit vectors, so that what means alike lies together.

`arrange` lays out a sample by t-SNE (van der Maaten and Hinton, 2008), and `among` fits further vectors into
that layout cheaply. Nothing is random, so the same vectors always give the same map.
"""

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints

# The gradient descent.
_ROUNDS = 300
_EARLY_ROUNDS = 80  # in these, attraction is exaggerated, so that clusters form before they spread
_EARLY_EXAGGERATION = 4
_MOMENTUM = 0.8
_START_ROUNDS = 30  # of finding the principal components
_START_SCALE = 0.1  # of the principal components, from which it starts
_START_JITTER = 0.001  # parts equal vectors

# The affinities, which fall exponentially with the cosine distance.
_NEIGHBOURS = 20  # a vector's kernel reaches about as far as this neighbour; it stands in for the perplexity
_FALL_AT_REACH = 3  # the exponent at that neighbour
_MAX_FALL = 30  # the largest exponent

# Placing a further vector.
_GUIDES = 4  # the landmarks most like it, of whose places it gets a weighted mean
_GUIDE_SHARPNESS = 8  # how fast a guide's weight falls with its cosine
_GUIDE_RADIUS = 0.1  # a guide further than this from the best one, on the map, counts for little

_MARGIN = 0.06  # left free at each side of the square
_PLACES_OF_TWO = ((0.35, 0.5), (0.65, 0.5))  # for too few vectors to arrange

# The R2 sequence: multiples of these two, modulo 1, fill a square evenly.
_R2_ANGLE_STEP = 0.7548776662
_R2_AREA_STEP = 0.5698402910


def arrange(vectors: Floats) -> Floats:
    """A row (x, y) for each vector. Time and memory grow with the square of their number."""
    count = len(vectors)
    if count <= len(_PLACES_OF_TWO):
        return np.array(_PLACES_OF_TWO)[:count]
    places = _starting_places(vectors)
    affinities = _affinities(vectors)
    velocity = np.zeros_like(places)
    learning_rate = count / 2
    for number in range(_ROUNDS):
        exaggeration = _EARLY_EXAGGERATION if number < _EARLY_ROUNDS else 1
        velocity = _MOMENTUM * velocity - learning_rate * _gradient(places, affinities * exaggeration)
        places += velocity
    places -= places.min(axis=0)
    in_square: Floats = _MARGIN + (1 - 2 * _MARGIN) * places.astype(float) / (places.max(axis=0) + 1e-9)
    return in_square


def among(vectors: Floats, landmarks: Floats, places: Floats) -> Floats:
    """Places for further vectors, beside the `landmarks` most like them, which stay at their `places`."""
    cosines = vectors @ landmarks.T
    guides = np.argsort(-cosines, axis=1)[:, :_GUIDES]
    guide_cosines = np.take_along_axis(cosines, guides, axis=1)
    guide_places = places[guides]
    behind_best = guide_cosines - guide_cosines[:, :1]
    # A guide far from the best one would pull the place into the gap between two topics.
    from_best = np.linalg.norm(guide_places - guide_places[:, :1], axis=2)
    weights = np.exp(_GUIDE_SHARPNESS * behind_best - (from_best / _GUIDE_RADIUS) ** 2)
    means: Floats = (guide_places * weights[..., None]).sum(axis=1) / weights.sum(axis=1)[:, None]
    return means


def scatter(numbers: Ints) -> Floats:
    """For each number a point in the unit disc, always the same, and evenly spread."""
    angle = 2 * np.pi * (numbers * _R2_ANGLE_STEP % 1)
    radius = np.sqrt(numbers * _R2_AREA_STEP % 1)
    return np.stack((radius * np.cos(angle), radius * np.sin(angle)), axis=1)


def _starting_places(vectors: Floats) -> Floats:
    """The first two principal components, in place of t-SNE's usual random start."""
    centred = vectors - vectors.mean(axis=0)
    jitter = scatter(np.arange(len(vectors)))
    # By orthogonal iteration. LAPACK's `eigh` takes seconds when its threads must wait for a core.
    components = jitter.astype(np.float32)
    for _ in range(_START_ROUNDS):
        components = np.linalg.qr(centred @ (centred.T @ components)).Q
    # An eigenvector's sign is arbitrary. Making its largest entry positive keeps the map from flipping.
    largest_entries = components[np.abs(components).argmax(axis=0), [0, 1]]
    components = components * np.sign(largest_entries)
    places: Floats = (_START_SCALE * components + _START_JITTER * jitter).astype(np.float32)
    return places


def _affinities(vectors: Floats) -> Floats:
    """t-SNE's P: for each pair, how near the two should lie. It is symmetric and sums to 1."""
    distance = 1 - vectors @ vectors.T
    np.fill_diagonal(distance, np.inf)
    ordered = np.sort(distance, axis=1)
    nearest = ordered[:, :1]
    reach = ordered[:, [min(_NEIGHBOURS, len(vectors) // 3)]]
    fall = _FALL_AT_REACH * (distance - nearest) / (reach - nearest + 1e-3)
    weights = np.exp(-np.minimum(fall, _MAX_FALL))
    weights /= weights.sum(axis=1, keepdims=True)
    symmetric: Floats = ((weights + weights.T) / (2 * len(vectors))).astype(np.float32)
    return symmetric


def _gradient(places: Floats, affinities: Floats) -> Floats:
    """Of t-SNE's cost, up to a constant factor: pairs attract by their affinity and repel by nearness."""
    x, y = places.T
    dx = x[:, None] - x
    dy = y[:, None] - y
    nearness = 1 / (1 + dx * dx + dy * dy)  # Student's t kernel
    np.fill_diagonal(nearness, 0)
    pull = (affinities - nearness / nearness.sum()) * nearness
    gradient: Floats = pull.sum(axis=1)[:, None] * places - pull @ places
    return gradient
