"""Telling our tools from the agent's others. Calls of ours are no part of a task, and quote memories."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

OWN_TOOLS = {
    "search_memory": {"query", "since", "until", "page"},
    "remember": {"text"},
    "correct_memory": {"id", "text"},
    "forget_memory": {"id"},
    "rate_memory": {"question", "helpful", "harmful", "missing"},
    "edit_core_memory": {"name", "new", "old"},
}
"""The arguments of each tool, by its name."""

REMEMBERED = "Remembered, with id={id}."

_REMEMBERED = re.compile(r"Remembered, with id=(\w+)\.")
_WITH_ID = re.compile(
    r'[\w.-]*?(?P<tool>correct|forget)_memory\(.*?\bid=(?P<id>"(?:[^"\\]|\\.)*+")', re.DOTALL
)
_NAME = re.compile(rf"(?P<prefix>[\w.-]*[_.-])?(?P<tool>{'|'.join(OWN_TOOLS)})")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ARGUMENT = re.compile(r"(?:^|, )(\w+)=")


def is_own_tool(name: str, arguments: Iterable[str] = ()) -> bool:
    """Ours may have a prefix, as `team_remember` has. Then the arguments must be ours too."""
    found = _NAME.fullmatch(name)
    if found is None:
        return False
    return found["prefix"] is None or OWN_TOOLS[found["tool"]].issuperset(arguments)


def is_own_step(step: str) -> bool:
    """The same for a call that is written as `name(city="Oslo")`."""
    name, bracket, arguments = step.partition("(")
    return bool(bracket) and is_own_tool(name, _ARGUMENT.findall(_QUOTED.sub("", arguments)))


def written_by_tools(steps: Iterable[str], results: Iterable[str]) -> list[str]:
    """The ids of the memories that `remember` and `correct_memory` wrote in a turn."""
    return [found[1] for found in map(_REMEMBERED.fullmatch, results) if found] + _ids_given("correct", steps)


def forgotten_by_tools(steps: Iterable[str]) -> list[str]:
    """The ids that `forget_memory` was given in a turn."""
    return _ids_given("forget", steps)


def _ids_given(tool: str, steps: Iterable[str]) -> list[str]:
    ids = []
    for found in map(_WITH_ID.match, steps):
        if found and found["tool"] == tool:
            with suppress(ValueError):  # a model's malformed arguments, with which the tool did nothing
                ids.append(json.loads(found["id"]))
    return ids
