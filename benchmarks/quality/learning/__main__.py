"""An agent on a stream of errands, and then on errands in new words, with each kind of memory.

The URL is that of `llama-server`, with /v1 at its end. Each task is a conversation of its own.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from scipy.stats import binomtest

from benchmarks.harness import percent, print_table, scratch_memory
from benchmarks.quality.learning import errands
from benchmarks.quality.learning.errands import Task
from benchmarks.quality.learning.model import Served
from fieldmem_core.consolidation import automatic
from fieldmem_core.lessons import drafts
from fieldmem_langchain import FieldMemoryMiddleware

_NOW = datetime(2025, 7, 8, 9, tzinfo=UTC)  # fixed, so that a prompt is the same on any day


def _without_lessons() -> Any:
    return patch.object(drafts, "from_failures", lambda *_: None)


def _without_skills() -> Any:
    return patch.object(automatic, "_due", lambda _: 0)


def _with_false_lessons() -> Any:
    """A false lesson comes with every second true one, so a third of all are false."""
    mendings = drafts._mendings
    tools: list[str] = []

    def partly_false(*turn: Any) -> Iterator[drafts.Mending]:
        for each in mendings(*turn):
            tools.extend({each.tool} - set(tools))
            yield each
            if tools.index(each.tool) % 2 == 0:
                yield drafts.Mending(each.tool, errands.FALSE_LESSONS[each.tool], "false")

    return patch.object(drafts, "_mendings", partly_false)


class Arm(NamedTuple):
    settings: dict[str, Any] | None
    changes: Sequence[Callable[[], Any]] = ()


_VERIFIED = {"learn": "verified", "replay_workers": 1, "replay_timeout": 900}
ARMS = {
    "no memory": Arm(None),
    "recall alone": Arm({"episodes": False}),
    "learning": Arm({}),
    "verified": Arm(_VERIFIED),
    "verified, false lessons": Arm(_VERIFIED, [_with_false_lessons]),
    "learning, false lessons": Arm({}, [_with_false_lessons]),
    "no lessons": Arm({}, [_without_lessons]),
    "no skills": Arm({}, [_without_skills]),
}


class Result(NamedTuple):
    at_once: bool
    in_the_end: bool
    tokens: int


def attempt(agent: Any, task: Task, thread: str) -> Result:
    messages = agent.invoke({"messages": [("user", task.text)]}, {"configurable": {"thread_id": thread}})[
        "messages"
    ]
    calling = [message for message in messages if getattr(message, "tool_calls", None)]
    right = [
        errands.is_right(task, each.tool_calls[0]["name"], each.tool_calls[0]["args"]) for each in calling
    ]
    return Result(right[0], right[-1], sum(each.usage_metadata["total_tokens"] for each in calling))


def run(model: BaseChatModel, arm: Arm, parts: Sequence[Sequence[Task]]) -> tuple[list[list[Result]], str]:
    """The memory goes on learning in the second part, whose wordings it has not seen."""
    with ExitStack() as stack:
        memory = stack.enter_context(scratch_memory(clock=lambda: _NOW, **arm.settings or {}))
        for change in arm.changes:
            stack.enter_context(change())
        middleware = [] if arm.settings is None else [FieldMemoryMiddleware(memory, space="user")]
        agent = create_agent(model, errands.TOOLS, middleware=middleware)
        results: list[list[Result]] = [[] for _ in parts]
        for tasks, found in zip(parts, results, strict=True):
            for task in tasks:
                found.append(attempt(agent, task, f"{len(found)} {task.text}"))
                memory.flush()
        verdicts = memory.space("user").ledger(None)
        return results, "; ".join(
            f"{'false' if each.text in errands.FALSE_LESSONS.values() else 'true'} {each.status}"
            for each in verdicts
        )


def _share(values: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(sum(values), len(values)).proportion_ci(method="wilson")
    return f"{100 * mean(values):.0f} ({100 * low:.0f}–{100 * high:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument(
        "--rounds", type=int, nargs=2, default=(4, 3), help="of four tasks: in the stream, and unseen"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    options = parser.parse_args()
    parts = [
        errands.tasks(rounds, options.seed, unseen=bool(part)) for part, rounds in enumerate(options.rounds)
    ]
    for name in options.arms:
        results, verdicts = run(Served(url=options.url), ARMS[name], parts)
        rows = [
            [
                f"{name}, {part}",
                _share([each.at_once for each in found]),
                _share([each.in_the_end for each in found]),
                percent([each.tokens / 100 for each in found], interval=True),
            ]
            for part, found in zip(("stream", "unseen"), results, strict=True)
        ]
        print_table([verdicts, "right at the first call, %", "within three, %", "tokens"], rows)


if __name__ == "__main__":
    main()
