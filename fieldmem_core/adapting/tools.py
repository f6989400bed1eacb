"""The tools that let a model use its memory, defined once for every framework."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from fieldmem_core.adapting.binding import Binding
from fieldmem_core.api.space import Space
from fieldmem_core.errors import InputError
from fieldmem_core.text import markup, truncate
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.own_tools import REMEMBERED
from fieldmem_core.values.records import Hit, Record

_PAGE = 5
_SHOWN_CHARACTERS = 1000


class _Search(BaseModel):
    """Search your long-term memory, by meaning, by date, or both. Results carry ids."""

    query: str = Field("", description="What to look for. Leave empty to list by date, newest first.")
    since: date | None = Field(None, description="First day, as YYYY-MM-DD.")
    until: date | None = Field(None, description="Last day, as YYYY-MM-DD.")
    page: int = Field(1, ge=1, le=1000, description="Later pages hold further results.")


class _Remember(BaseModel):
    """Write down a fact for later conversations."""

    text: str = Field(description="One statement that makes sense on its own.")


class _Correct(BaseModel):
    """Replace the text of a memory that is wrong or out of date."""

    id: str = Field(description="The memory's id, from search_memory.")
    text: str = Field(description="The whole corrected text.")


class _Forget(BaseModel):
    """Forget a memory, so that it is no longer recalled."""

    id: str = Field(description="The memory's id, from search_memory.")


class _Rate(BaseModel):
    """Say which memories helped with a question and which misled, so that later searches do better."""

    question: str = Field(description="The question or the search, as it was worded.")
    helpful: list[str] = Field([], description="Ids of memories that answered it.")
    harmful: list[str] = Field([], description="Ids of memories that misled.")
    missing: str = Field("", description="What was not found, if anything.")


class _EditBlock(BaseModel):
    """Edit a block of core memory, which you see in every conversation. Keep it short."""

    name: str = Field(description="The block, such as 'user' or 'task'. A new name makes a new block.")
    new: str = Field(description="The text to add, or to put in place of `old`.")
    old: str = Field("", description="Exact text to replace. Leave empty to add a line.")


@dataclass(frozen=True)
class MemoryTool:
    name: str
    arguments: type[BaseModel]
    """No tool takes a space: the adapter chooses it, never the model."""
    _act: Callable[[Space, Any], str]
    _binding: Binding

    @property
    def description(self) -> str:
        return self.arguments.__doc__ or ""

    def run(self, space: Space, arguments: dict[str, Any]) -> str:
        """The reply for the model. Its own mistakes come back as text, so that it can try again."""
        known = self.arguments.model_fields
        if arguments and arguments.keys().isdisjoint(known):
            return f"Error: the arguments are {', '.join(known)}."
        try:
            parsed = self.arguments.model_validate(arguments)
            return self._binding.guarded(
                lambda: self._act(space, parsed), "Memory is unavailable right now.", space
            )
        except ValidationError as error:
            return "Error: " + "; ".join(f"{where}: {what}" for where, what in checks.faults(error))
        except InputError as error:
            return f"Error: {error}"


def memory_tools(binding: Binding, *, allow_delete: bool = False) -> list[MemoryTool]:
    """With `allow_delete` the model's forgetting is for good; without, it archives."""

    def forget(space: Space, given: _Forget) -> str:
        space.archive(given.id, cascade=True)  # also checks the id
        if allow_delete:
            space.forget(given.id, cascade=True)
        return "Forgotten."

    return [
        MemoryTool("search_memory", _Search, lambda space, given: _search(space, given, binding), binding),
        MemoryTool("remember", _Remember, _remember, binding),
        MemoryTool("correct_memory", _Correct, _correct, binding),
        MemoryTool("forget_memory", _Forget, forget, binding),
        MemoryTool("rate_memory", _Rate, _rate, binding),
        MemoryTool("edit_core_memory", _EditBlock, _edit_block, binding),
    ]


def _search(space: Space, given: _Search, binding: Binding) -> str:
    last = given.until and min(given.until, date(9998, 1, 1)) + timedelta(days=1)
    dates = Filters(since=given.since, until=last)
    start = (given.page - 1) * _PAGE
    found: list[Record]
    if given.query.strip():
        found = [*space.recall(given.query, start + _PAGE + 1, shared=binding.shared, **dates)[start:]]
    else:
        found = space.records(_PAGE + 1, offset=start, **dates)
    if not found:
        return "No memories found."
    zone = space.timezone
    lines = []
    for record in found[:_PAGE]:
        text = record.excerpt if isinstance(record, Hit) else truncate.shorten(record.text, _SHOWN_CHARACTERS)
        lines.append(markup.search_line(record, text, zone, space.name))
    more = f"\nThere is more on page {given.page + 1}." if len(found) > _PAGE else ""
    return markup.memories(lines, markup.day(space.now(), zone)) + more


def _remember(space: Space, given: _Remember) -> str:
    return REMEMBERED.format(id=space._remember(given.text).id)


def _correct(space: Space, given: _Correct) -> str:
    record = space.get(given.id)
    if record and record.archived:
        raise InputError("That memory has been forgotten. Use remember instead.")
    space.update(given.id, space._as_kept(given.text), verified=False)
    return "Corrected."


def _rate(space: Space, given: _Rate) -> str:
    repair = space.feedback(given.question, given.helpful, given.harmful, text=given.missing.strip() or None)
    changed = repair.expanded or repair.pruned or repair.split or repair.joined
    return "Noted. The same search will now reflect it." if changed else "Memory holds nothing more on that."


def _edit_block(space: Space, given: _EditBlock) -> str:
    space.edit_block(given.name, space._as_kept(given.new), old=given.old)
    return "Core memory updated."
