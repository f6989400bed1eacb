"""Recall by conversation, and after a follow-up."""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from benchmarks.datasets import LOADERS, History, locomo
from benchmarks.harness import percent, print_table, scratch_memory, share_found
from benchmarks.requests import holds, plain
from fieldmem_core import Space

Results = dict[str, list[float]]


def by_conversation(space: Space, name: str, history: History, results: Results) -> None:
    threads = {item["id"]: item.get("thread") for item in history.items}
    for question in history.questions:
        if name == "longmemeval":
            wanted = {threads[id] for id in question.evidence}
            best = list(
                dict.fromkeys(hit.thread for hit in space.recall(question.text, 100, now=question.now))
            )[:5]
            results[f"{name}: any evidence conversation in the top 5"].append(not wanted.isdisjoint(best))
            results[f"{name}: all evidence conversations in the top 5"].append(wanted.issubset(best))


def passages(space: Space, history: History, results: Results) -> None:
    """A hit counts by its id, so this checks that cutting it to a passage keeps what it was wanted for."""
    for question in history.questions:
        shown = [
            hit for hit in space.context(question.text, now=question.now).hits if hit.id in question.evidence
        ]
        for hit in shown:
            if holds(plain(hit.text), [question.answer]):
                results["longmemeval: the passage keeps the answer"].append(
                    holds(plain(hit.excerpt), [question.answer])
                )


def follow_ups(space: Space, history: History, results: Results) -> None:
    """ "When did Ada move?" becomes "Did Ada move?", a yes, and "and when was that?"."""
    for question in history.questions:
        if asked := re.fullmatch(r"When did (.+)", question.text):
            turns = [("user", f"Did {asked[1]}"), ("assistant", "Yes."), ("user", "and when was that?")]
            messages = [{"role": role, "content": text} for role, text in turns]
            ways = {
                "the whole question": [{"role": "user", "content": question.text}],
                "the follow-up in its chat": messages,
                "the follow-up alone": messages[-1:],
            }
            for label, chat in ways.items():
                hits = space.thread("follow-up").prepare(chat, now=question.now).hits[:10]
                results[f"locomo: recall@10 of {label}"].append(
                    share_found(question.evidence, (h.id for h in hits))
                )


def unanswerable(space: Space, history: History, results: Results) -> None:
    """Most of these ask one speaker's fact of the other; the evidence is the turn that would mislead."""
    for question in history.questions:
        hits = space.recall(question.text, now=question.now)
        results["locomo category 5: context is empty"].append(
            not space.context(question.text, now=question.now).text
        )
        results["locomo category 5: recall@10"].append(
            share_found(question.evidence, (hit.id for hit in hits))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    results: Results = defaultdict(list)
    tricks = {history.name: history for history in locomo(arguments.data / "locomo", unanswerable=True)}
    with scratch_memory() as memory:
        for name in ("locomo", "longmemeval"):
            for history in LOADERS[name](arguments.data / name):
                space = memory.space(history.name)
                space.add_many(history.items)
                by_conversation(space, name, history, results)
                if name == "longmemeval":
                    passages(space, history, results)
                if name == "locomo":
                    follow_ups(space, history, results)
                    unanswerable(space, tricks[history.name], results)
                space.erase()
    print_table(
        ["", "questions", "%"], [[label, len(v), percent(v, interval=True)] for label, v in results.items()]
    )


if __name__ == "__main__":
    main()
