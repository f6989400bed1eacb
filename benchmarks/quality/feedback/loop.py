"""The repair loop under a verifier that says only pass or fail, on multi-evidence questions."""

from collections import defaultdict
from pathlib import Path

from benchmarks.datasets import Question, reported_for_feedback
from benchmarks.harness import percent, print_table, scratch_memory
from fieldmem_core import Space

_K, _ROUNDS = 10, 5


def run(data: Path) -> None:
    columns = {}
    with scratch_memory() as memory:
        for name, histories in reported_for_feedback(data).items():
            solved = defaultdict(list)
            for history in histories:
                space = memory.space(history.name)
                space.add_many(history.items)
                for question in history.questions:
                    for way, passed in _ways(space, question).items() if len(question.evidence) > 1 else ():
                        solved[way].append(passed)
            columns[f"{name} ({len(solved['One round'])})"] = solved
    print_table(
        ["Solved", *columns], [[way, *(percent(by[way]) for by in columns.values())] for way in solved]
    )


def _ways(space: Space, question: Question) -> dict[str, bool]:
    ranked = [hit.id for hit in space.recall(question.text, _K * _ROUNDS, now=question.now)]

    def keeping(best: int) -> bool:
        pages = (ranked[best + (_K - best) * n :][: _K - best] for n in range(_ROUNDS))
        return any(question.evidence.issubset(ranked[:best] + page) for page in pages)

    solution = space.solve(
        question.text,
        attempt=lambda context: [hit.id for hit in context.hits],
        verify=question.evidence.issubset,
        rounds=_ROUNDS,
        k=_K,
        max_tokens=20_000,
        now=question.now,
    )
    for repair in solution.repairs:  # so that each question starts afresh
        space.undo(repair.id)
    return {
        "One round": solution.passed and solution.rounds == 1,
        "The next ten each round": keeping(0),
        "The best five, and the next five each round": keeping(5),
        "The repair loop": solution.passed,
    }
