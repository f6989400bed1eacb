"""The repair loop: attempt, verify, repair, and try again."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fieldmem_core.context import build
from fieldmem_core.errors import InputError
from fieldmem_core.feedback import repairs
from fieldmem_core.memories import read
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime import callbacks
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.values.records import MemoryContext, Repair, Solution

Attempt = Callable[[MemoryContext], Any]
Verify = Callable[[Any], bool | tuple[bool, str | None]]


def solve(
    space: SpaceHandle, request: Request, budget: int, attempt: Attempt, verify: Verify, rounds: int
) -> Solution:
    made: list[Repair] = []
    passed = False
    try:
        for number in range(1, rounds + 1):
            # Once an attempt has failed, a doubtful memory is better than none.
            context = build.context(space, request, budget, abstain=number == 1)
            answer = callbacks.call(attempt, "attempt", context)
            verdict, text = _verdict(callbacks.call(verify, "verify", answer))
            # A pass confirms the repairs that led to it. A failure is repaired only if a round is left.
            is_worth_keeping = bool(made) if verdict else number < rounds
            if is_worth_keeping and read.count(space, deep=True):
                feedback = repairs.Feedback(
                    question=request.query,
                    passed=verdict,
                    text=text,
                    shown=context.hits,
                    now=request.now,
                    reweigh=False,
                )
                made.append(repairs.give(space, feedback))
            passed = verdict
            if passed:
                break
    finally:
        if not passed:  # none of them was shown to help
            repairs.withdraw(space, made)
    return Solution(answer, passed, number, context, made if passed else [])


def _verdict(given: object) -> tuple[bool, str | None]:
    passed, text = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if not isinstance(passed, bool | np.bool_) or not isinstance(text, str | None):
        raise InputError(
            f"verify must return True or False, or a pair of that and a text, not {given!r:.80}."
        )
    return bool(passed), text if text and text.strip() else None
