"""What `prepare` shows a model of what a request needs.

    python -m benchmarks.quality.prompts DATA [--sets preferences ...] [--tokens 1000] [--unseen] [--ablate]

Each request opens a new thread, and nothing is committed. Requests that were fitted on are reported apart.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import histories, requests
from benchmarks.harness import percent, print_table, scratch_memory, share_found
from benchmarks.requests import History, Request, holds, plain
from fieldmem_core import Prompt, Space
from fieldmem_core.profile import build, standing
from fieldmem_core.recall.statements import hits
from fieldmem_core.recall.statements.current import Current

Scores = dict[str, list[float]]

_ASKED_NEEDLESSLY = {requests.WRITTEN: 80, "preferences": 10, "errands": 20}  # of each history


def ask(space: Space, request: Request, tokens: int | None) -> Prompt:
    messages = [{"role": "user", "content": request.text}]
    return space.thread("new").prepare(messages, tokens, trim=False, now=request.now)


def score(space: Space, history: History, tokens: int | None, scores: Scores) -> None:
    for request in history.requests:
        group = f"{history.set}, fitted on" if request.fitted else history.set
        if request.kind == "changed":
            scores[f"{group}: the new one first"].append(_is_new_first(space, request))
            continue
        if request.kind in ("period", "quiz"):
            block = space.context(request.text, tokens, now=request.now)
            ids = [hit.id for hit in block.hits]
            if request.kind == "period":
                scores[group].append(np.mean([id in request.evidence for id in ids] or [0]))
                continue
            for name in {group, f"{history.set}, all"}:
                scores[name].append(share_found(request.evidence, ids))
                scores[f"{name}: tokens"].append(block.tokens / 100)
            continue
        prompt = ask(space, request, tokens)
        shown = plain(prompt.memory)
        share = (
            np.mean([holds(shown, runs) for runs in request.needs])
            if request.needs
            else share_found(request.evidence, (hit.id for hit in prompt.hits))
        )
        scores[group].append(share)
        if history.changes:
            scores[f"{group}: complete"].append(share == 1)
            alone = (holds(shown, change.old) and not holds(shown, change.new) for change in history.changes)
            scores[f"{group}: an old fact alone"].append(any(alone))
        elif history.set in ("preferences", "projects") and not request.fitted:
            scores[f"{group}: {request.kind}"].append(share)
    if history.set in _ASKED_NEEDLESSLY and not history.requests[0].fitted:
        for text in random.Random(history.name).sample(requests.needless(), _ASKED_NEEDLESSLY[history.set]):
            prompt = ask(space, history.requests[0]._replace(text=text), tokens)
            scores["needless: more than the profile"].append("<memories>" in prompt.memory)
    if history.changes:
        scores[f"{group}: wrong supersessions"] += _supersessions_are_wrong(space, history)


def _is_new_first(space: Space, request: Request) -> bool:
    found = [hit.id for hit in space.recall(request.text, now=request.now)]
    first = next((id for id in found if id in (*request.evidence, *request.stale)), None)
    return first in request.evidence


def _supersessions_are_wrong(space: Space, history: History) -> Iterator[bool]:
    """One is right if its old message holds a fact that did change."""
    texts = {message["id"]: plain(message["text"]) for message in history.messages}
    for statement in space.statements(None):
        if statement.replaced_by:
            yield not any(holds(texts[statement.source], change.old) for change in history.changes)


def ablations() -> dict[str, AbstractContextManager[Any]]:
    def by_lasting(current: Current, positions: Any, *_: object) -> Any:
        return current.statements["lasting"][positions].astype(float)

    def by_time(current: Current, positions: Any, *_: object) -> Any:
        return current.index["at"][current.slots[positions]].astype(float)

    return {
        "no profile": patch.object(build, "build", lambda space, _: build.empty(space.name)),
        "no recall of statements": patch.object(hits, "_needed", lambda *_: {}),
        "no links": patch.object(Current, "later", lambda *_: {}),
        "the surest in place of the field": patch.object(standing, "amplitudes", by_lasting),
        "the newest in place of the field": patch.object(standing, "amplitudes", by_time),
    }


def run(chosen: Sequence[History], tokens: int | None, *, ablate: bool, **settings: Any) -> None:
    scores: dict[str, Scores] = defaultdict(lambda: defaultdict(list))
    for history in chosen:
        with scratch_memory(**settings) as memory:
            space = memory.space("user")
            space.add_many(history.messages)
            for name, change in ({"all": nullcontext()} | (ablations() if ablate else {})).items():
                with change:
                    score(space, history, tokens, scores[name])
    report(scores)


def report(scores: dict[str, Scores]) -> None:
    rows = [
        [row, len(values), *(percent(each[row]) for each in scores.values())]
        for row, values in sorted(scores["all"].items())
        if values
    ]
    print_table(["%", "of", *scores], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="a folder with the quiz sets and the folder requests")
    sets = (*requests.PUBLIC, requests.WRITTEN, *requests.QUIZZES)
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--tokens", type=int, default=1000, help="the budget; 0 for the default one")
    parser.add_argument("--ranking", choices=("field", "hybrid", "vector"), default="field")
    parser.add_argument("--reranker", help="the setting, such as builtin")
    parser.add_argument("--unseen", action="store_true", help="only the history that nothing was tuned on")
    parser.add_argument("--ablate", action="store_true", help="also without each part")
    options = parser.parse_args()
    chosen = [requests.written(histories.UNSEEN)]
    if not options.unseen:
        chosen = [history for name in options.sets for history in requests.load(options.data, name)]
    run(
        chosen,
        options.tokens or None,
        ablate=options.ablate,
        ranking=options.ranking,
        reranker=options.reranker,
    )


if __name__ == "__main__":
    main()
