"""What time does to the ranking."""

from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel

from benchmarks.datasets import locomo, longmemeval, realtalk
from benchmarks.harness import percent, print_table, recalled, scratch_memory
from fieldmem_langchain import FieldMemoryMiddleware

PAPERS = {
    "as published": {},
    "no evolution": {"diffusion": 0, "decay": 0},
    "no decay": {"decay": 0},
    "no clustering": {"projection": "random"},
    "no importance": {"importance": 0, "shielding": 0},
    "cosine alone": {"field": 0, "importance": 0, "recency": 0},
}
_TURNS = 500


def corrections(data: Path) -> None:
    """LongMemEval's knowledge updates: does the newest evidence rank above all the older?"""
    results = defaultdict(list)
    with scratch_memory() as memory:
        for history in longmemeval(data / "longmemeval"):
            (question,) = history.questions
            times = {item["id"]: item["at"] for item in history.items if item["id"] in question.evidence}
            if question.category == "knowledge-update" and len(set(times.values())) > 1:
                space = memory.space(history.name)
                space.add_many(history.items)
                for ranking in ("hybrid", "field"):
                    hits = space.recall(question.text, 50, now=question.now, ranking=ranking)
                    first = next((times[hit.id] for hit in hits if hit.id in times), None)
                    results[ranking].append(first == max(times.values()))
    print_table(
        ["ranking", "newest first", "%"],
        [[r, f"{sum(v)} of {len(v)}", percent(v)] for r, v in results.items()],
    )


def paper(data: Path) -> None:
    rows = []
    for label, changes in PAPERS.items():
        with scratch_memory(ranking="paper", paper=changes) as memory:
            rows.append([label])
            for histories in (locomo(data / "locomo"), realtalk(data / "realtalk")):
                found = []
                for history in histories:
                    memory.space(history.name).add_many(history.items)
                    found += recalled(memory.space(history.name), history.questions)
                rows[-1].append(percent(found))
    print_table(["recall@10 of the paper's ranking", "locomo", "realtalk"], rows)


def after_turns(data: Path) -> None:
    """Turns through the LangChain adapter ask half of a conversation's questions; the rest are the test."""
    results = defaultdict(list)
    for history in islice(locomo(data / "locomo"), 2, 4):
        asked, tested = history.questions[::2], history.questions[1::2]
        threads = sorted({item["thread"] for item in history.items})
        with scratch_memory(clock=lambda now=tested[0].now: now) as memory:
            space = memory.space("s")
            space.add_many(history.items)
            results["before"] += recalled(space, tested)
            agent = create_agent(
                FakeListChatModel(responses=["I see."]), middleware=[FieldMemoryMiddleware(memory, space="s")]
            )
            for question in islice(cycle(asked), _TURNS):
                agent.invoke({"messages": [("user", question.text)]})
            results["after"] += recalled(space, tested)
            results["after, among the first messages"] += recalled(space, tested, thread=threads)
            space.consolidate()
            results["after consolidating too"] += recalled(space, tested)
    print_table(
        [f"{_TURNS} turns", "questions", "recall@10"], [[k, len(v), percent(v)] for k, v in results.items()]
    )
