"""Telling our tools from the agent's others. Calls of ours are no part of a task, and quote memories."""

import re
from collections.abc import Iterable

OWN_TOOLS = {
    "search_memory": {"query", "since", "until", "page"},
    "remember": {"text"},
    "correct_memory": {"id", "text"},
    "forget_memory": {"id"},
    "rate_memory": {"question", "helpful", "harmful", "missing"},
    "edit_core_memory": {"name", "new", "old"},
}
"""The arguments of each tool, by its name."""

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
