"""Fit the chances that a message and a statement help, on quiz questions and requests together.

Run it after `training.ranking`, `training.tasks` and `training.requests`: it calibrates what those rank.
The model for statements reads the shipped chances of messages, so run it twice after a large change.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import datasets, requests
from benchmarks.harness import percent, print_table, scratch_memory
from benchmarks.requests import History, Request, holds, plain
from fieldmem_core import Space
from fieldmem_core.models.weights import Features
from fieldmem_core.recall import confidence
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers import field
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.recall.statements import chance, held, rank
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.values.arrays import logistic
from training import everyday, intents, sentences
from training.examples import candidates_for
from training.ranking import logistic_fit
from training.shipped import replace_weights

NEEDLESS = "needless"
STRANGERS = "strangers"
EVERYDAY = "everyday"
# How much each group of requests counts.
SHARES = {
    "locomo": 2, "longmemeval": 1.5, "hotpotqa": 0.7, "preferences": 1, "projects": 1, "errands": 0.3,
    "cues": 0.7, "changes": 0.3, requests.WRITTEN: 2, EVERYDAY: 2, NEEDLESS: 6, STRANGERS: 0.3,
}  # fmt: skip
MODELS: tuple[Features[Any], ...] = (confidence.HELPS, chance.STATEMENT_HELPS)

_DEPTH = 40
_SIZES = (1, 2, 3, 5, 8, 12, 20) * 10  # of new users' spaces
_NEEDLESS_EACH = 12  # for each history
_NO_TOPIC = ("general", "chat", "recap", "resume", "profile")


class Example(NamedTuple):
    """One request beside the candidates of one model."""

    model: str
    group: str
    features: Any
    helps: Any


def histories(data: Path, name: str) -> Iterator[History]:
    """Those with requests to fit on."""
    if name == "hotpotqa":
        return (requests.of_quiz(name, each, fitted=True) for each in datasets.hotpotqa(data / name, pool=1))
    if name == "changes":  # its own measure reads no chances
        return (
            each._replace(
                requests=[
                    asked._replace(fitted=True, evidence=asked.evidence + asked.stale)
                    for asked in each.requests
                ]
            )
            for each in requests.load(data, name)
        )
    return (each for each in requests.load(data, name) if any(request.fitted for request in each.requests))


def of_history(space: Space, history: History, others: Sequence[History] = ()) -> Iterator[Example]:
    """`others` are of the same set. Their questions are about strangers."""
    draw = random.Random(history.name)
    for request in history.requests:
        if request.fitted:
            yield from _examples(space, request, history.set)
    if history.set == "changes":  # where general knowledge is what was told
        return
    needless = history.requests[0]._replace(needs=[], evidence=[])
    for text in draw.sample(_needless(), _NEEDLESS_EACH):
        yield from _examples(space, needless._replace(text=text), NEEDLESS)
    strangers = [each.text for other in others if other is not history for each in other.requests]
    for text in draw.sample(strangers, min(50, len(strangers))) if history.set == "locomo" else ():
        yield from _examples(space, needless._replace(text=text), STRANGERS)


def of_new_users(space: Space) -> Iterator[Example]:
    """Spaces of one fact to a few dozen, as a program leaves them, or a chat among much else."""
    draw = random.Random(0)
    facts = list(everyday.FACTS)
    written = (each for each in sentences.written() if sentences.is_held_out(each.sentence))
    passing = [each.sentence.text for each in written if not each.lasts]
    tasks = [each.text for each in intents.written(["english"]) if each.kind == "task"]
    for size in _SIZES:
        told = draw.sample(facts, size)
        is_chat = draw.random() < 0.6
        if is_chat and draw.random() < 0.7:
            others = draw.sample(passing, draw.choice((5, 20, 60)))
            turns = (
                (text, role)
                for each in others
                for text, role in ((each, "user"), (draw.choice(everyday.REPLIES), "assistant"))
            )
            space.add_many(
                {"text": text, "role": role, "thread": str(place // 2)}
                for place, (text, role) in enumerate(turns)
            )
        for fact in told:
            space.add(fact, id=fact, **({"role": "user", "thread": fact} if is_chat else {}))
            if is_chat:
                space.add(draw.choice(everyday.REPLIES), role="assistant", thread=fact)
        asked = Request("", space.now(), "", [], [], [], True)
        for fact in [*told[:6], *draw.sample(facts, 3)]:
            yield from _examples(space, asked._replace(text=everyday.FACTS[fact], evidence=[fact]), EVERYDAY)
        for text in draw.sample(_needless(), 5):
            yield from _examples(space, asked._replace(text=text), NEEDLESS)
        for text in draw.sample(tasks, 3):  # for which a statement may be of use, but hardly a whole message
            yield from islice(_examples(space, asked._replace(text=text), EVERYDAY), 1)
        space.erase()


@cache
def _needless() -> list[str]:
    """The model of intents has not seen these."""
    written = filter(intents.is_held_out, intents.written(["english"]))
    return [*(each.text for each in written if each.kind in _NO_TOPIC), *everyday.SMALL_TALK]


def _examples(space: Space, request: Request, group: str) -> Iterator[Example]:
    def helps(id: str, text: str) -> bool:
        if request.needs and group != "projects":
            return any(holds(plain(text), runs) for runs in request.needs)
        return id in request.evidence

    with candidates_for(space, request.text, request.now) as found:
        if not found.understood:
            return
        ranked = field.rank(found, _DEPTH)
        rows = found.view.by_key(found.index["key"][[place.slot for place in ranked]].tolist()).values()
        features = confidence.HELPS.measure(
            confidence.Evidence(found, ranked, np.array([place.share for place in ranked])), len(ranked)
        ).T
        # A reply that repeats what is needed adds nothing to the user's own words.
        truth = [helps(row.id, "" if row.is_assistant else row.text) for row in rows]
        yield Example(confidence.HELPS.group, group, features, np.array(truth))
        judged = confidence.judged(found, ranked)
        yield from _of_statements(found, judged, group, helps)


def _of_statements(
    found: Candidates, ranked: Sequence[Ranked], group: str, helps: Callable[[str, str], bool]
) -> Iterator[Example]:
    current = Current(found.index, found.visible)
    matches = rank.matches(found, current, found.allowed, found.view.store.statement_queue.loaded_head)
    if matches is None:
        return
    positions, shares = rank.best(matches, _DEPTH, ranked)
    features = chance.STATEMENT_HELPS.measure(shares, len(positions)).T
    statements = held.load(found.view, current, positions.tolist()).values()
    truth = [helps(each.statement.source, each.shown) for each in statements]
    yield Example(chance.STATEMENT_HELPS.group, group, features, np.array(truth))


def fit(model: Features[Any], examples: Sequence[Example]) -> dict[str, float]:
    """It also prints how well the chances fit."""
    examples = [each for each in examples if each.model == model.group]
    sizes = Counter(each.group for each in examples)
    features = np.vstack([each.features for each in examples])
    truth = np.concatenate([each.helps for each in examples])
    weight = np.concatenate(
        [np.full(len(each.helps), SHARES[each.group] / sizes[each.group]) for each in examples]
    )
    values = logistic_fit(features, truth, weight, ridge=1e-5)
    chances = logistic(features @ values)
    bins = [(chances >= low) & (chances < high) for low, high in pairwise((0, 0.01, 0.03, 0.1, 0.3, 0.6, 1))]
    print_table(
        [f"{model.group}: chance, %", "labelled as needed, %", "candidates"],
        [[percent(chances[mask]), percent(truth[mask]), mask.sum()] for mask in bins if mask.any()],
    )
    return dict(zip(model.names, values.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="a folder with the quiz sets and the folder requests")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    with scratch_memory() as memory:
        examples = list(of_new_users(memory.space("user")))
        for name in (name for name in SHARES if name not in (EVERYDAY, NEEDLESS, STRANGERS)):
            chosen = list(histories(arguments.data, name))
            for history in chosen:
                memory.space("user").add_many(history.messages)
                examples += of_history(memory.space("user"), history, chosen)
                memory.space("user").erase()
    fitted = {model.group: fit(model, examples) for model in MODELS}
    print_table(
        ["model", "feature", "weight"], [(group, *each) for group in fitted for each in fitted[group].items()]
    )
    if arguments.write:
        replace_weights(fitted)


if __name__ == "__main__":
    main()
