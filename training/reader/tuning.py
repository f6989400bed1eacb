"""Fit the delta, as a correction to the field's shares."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from training.reader.near_misses import Ranking
from training.reader.network import Network

_OF_FIELD = 0.6  # the weight of a share's logarithm
_OF_READER = 0.4  # and of the reader's logit
_MOST_EVIDENCE = 3  # passages of a question in one step
_BEST_MISSES = 3  # and as many more are drawn from the rest
_QUESTIONS_A_STEP = 4
_RATE = 1.2e-3
_WARM_UP = 0.05  # of all steps
_EASY = 0.8  # the field's share for the evidence, above which most questions are passed over
_EASY_KEPT = 0.4


def passes(network: Network, rankings: Sequence[Ranking], count: int) -> Iterator[float]:
    """Gives the mean loss after each pass."""
    chance = np.random.default_rng(0)
    answerable = [each for each in rankings if each.is_evidence.any() and not each.is_evidence.all()]
    optimiser = torch.optim.AdamW(network.delta.values(), _RATE, weight_decay=0)
    for number in range(count):
        chosen = [
            each
            for each in answerable
            if each.shares @ each.is_evidence < _EASY or chance.random() < _EASY_KEPT
        ]
        losses = []
        for place, drawn in enumerate(chance.permutation(len(chosen)), 1):
            loss = _loss(network, chosen[drawn], chance)
            loss.backward()
            losses.append(loss.item())
            if place % _QUESTIONS_A_STEP == 0:
                done = (number + place / len(chosen)) / count
                optimiser.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, 1 - done)
                torch.nn.utils.clip_grad_norm_(network.delta.values(), _QUESTIONS_A_STEP)
                optimiser.step()
                optimiser.zero_grad()
        yield float(np.mean(losses))


def _loss(network: Network, ranking: Ranking, chance: np.random.Generator) -> torch.Tensor:
    """Each piece of evidence against the near misses, and not against other evidence."""
    evidence = chance.permutation(np.flatnonzero(ranking.is_evidence))[:_MOST_EVIDENCE]
    misses = np.flatnonzero(~ranking.is_evidence)
    places = [*evidence, *misses[:_BEST_MISSES], *chance.permutation(misses[_BEST_MISSES:])[:_BEST_MISSES]]
    logits = network(ranking.question, [ranking.passages[place] for place in places])
    scores = _OF_FIELD * logits.new_tensor(np.log(ranking.shares[places] + 1e-12)) + _OF_READER * logits
    right, wrong = scores[: len(evidence)], scores[len(evidence) :]
    return torch.nn.functional.softplus(wrong.logsumexp(0) - right).mean()
