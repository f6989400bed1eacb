"""Places in the unit square for unit vectors, so that what means alike lies together."""

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints

_ROUNDS, _EARLY = 300, 80
_NEIGHBOURS = 20
_GUIDES = 4  # landmarks that place a further vector
_MARGIN = 0.06


def arrange(vectors: Floats) -> Floats:
    """t-SNE from the principal components, so without chance. Its cost is square in their number."""
    count = len(vectors)
    if count < 3:
        return np.array([[0.35, 0.5], [0.65, 0.5]])[:count]
    centred = vectors - vectors.mean(axis=0)
    places = np.linalg.eigh(centred @ centred.T)[1][:, :-3:-1]
    places = places * np.sign(places[np.abs(places).argmax(axis=0), [0, 1]])  # an eigenvector's sign is free
    places = (0.1 * places + 0.001 * scatter(np.arange(count))).astype(np.float32)
    wanted, speed = _affinities(vectors), np.zeros_like(places)
    for number in range(_ROUNDS):
        across, down = (axis[:, None] - axis for axis in places.T)
        near = 1 / (1 + across * across + down * down)
        np.fill_diagonal(near, 0)
        pull = (wanted * (4 if number < _EARLY else 1) - near / near.sum()) * near
        speed = 0.8 * speed - count / 2 * (pull.sum(axis=1)[:, None] * places - pull @ places)
        places += speed
    places -= places.min(axis=0)
    fitted: Floats = _MARGIN + (1 - 2 * _MARGIN) * places.astype(float) / (places.max(axis=0) + 1e-9)
    return fitted


def among(vectors: Floats, landmarks: Floats, places: Floats) -> Floats:
    """Places for further vectors, beside the landmarks most like them, which stay where they are."""
    cosines = vectors @ landmarks.T
    guides = np.argsort(-cosines, axis=1)[:, :_GUIDES]
    closeness, around = np.take_along_axis(cosines, guides, axis=1), places[guides]
    # A guide far from the first would pull the place into the gap between two topics.
    apart = np.linalg.norm(around - around[:, :1], axis=2)
    weights = np.exp(8 * (closeness - closeness[:, :1]) - (apart / 0.1) ** 2)
    found: Floats = (around * weights[..., None]).sum(axis=1) / weights.sum(axis=1)[:, None]
    return found


def scatter(numbers: Ints) -> Floats:
    """For each number a point in the unit disc, always the same, and evenly spread."""
    angle, radius = 2 * np.pi * (numbers * 0.7548776662 % 1), np.sqrt(numbers * 0.5698402910 % 1)
    return np.stack((radius * np.cos(angle), radius * np.sin(angle)), axis=1)


def _affinities(vectors: Floats) -> Floats:
    distance = 1 - vectors @ vectors.T
    np.fill_diagonal(distance, np.inf)
    ordered = np.sort(distance, axis=1)
    nearest, reach = ordered[:, :1], ordered[:, [min(_NEIGHBOURS, len(vectors) // 3)]]
    weights = np.exp(-np.minimum(3 * (distance - nearest) / (reach - nearest + 1e-3), 30))
    weights /= weights.sum(axis=1, keepdims=True)
    both: Floats = ((weights + weights.T) / (2 * len(vectors))).astype(np.float32)
    return both
