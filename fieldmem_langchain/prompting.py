"""Putting memory into a call of a chat model, and noting on the reply what it was shown."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import get_callback_manager_for_config

from fieldmem_core import Hit, Message, Prompt, Receipt, Thread
from fieldmem_core.adapting import (
    Binding,
    Placement,
    after_gap,
    insert_of,
    keeps_old_reasoning,
    needs_history,
    recent_start,
    with_insert,
    with_older_turns,
    without_prompt,
)
from fieldmem_langchain.messages import (
    from_core,
    is_instruction,
    is_said_by_user,
    system_with,
    text_of,
    to_core,
    without_signed_reasoning,
)

NOTE = "fieldmem"
"""The key in a reply's `response_metadata`. It holds no recalled text, since checkpoints keep it."""

_OF_A_HIT = ("id", "space", "confidence", "why", "tokens")


class Prompted(NamedTuple):
    system: SystemMessage | None
    messages: list[Any]
    receipt: Receipt
    """Of the turn's prompts so far."""
    hits: list[dict[str, Any]]
    """What was recalled for this call."""


class _Prepared(NamedTuple):
    prompt: Prompt | None
    older: Sequence[BaseMessage]
    """What goes before its turns, and was not looked at."""


@dataclass(frozen=True)
class Prompter:
    binding: Binding
    name: str
    """Tells its notes from those of another memory of the same agent."""
    max_tokens: int | None
    trim: bool
    placement: Placement

    def prompt(
        self,
        thread: Thread,
        messages: Sequence[BaseMessage],
        so_far: Receipt,
        *,
        warn: bool = False,
        is_trimmed: bool = False,
        config: RunnableConfig | None = None,
    ) -> Prompted:
        prepare = partial(self._prepare, thread, messages, so_far, warn=warn, is_trimmed=is_trimmed)
        is_under_way = self.placement == "turn" and bool(messages) and messages[-1].type == "tool"
        prompt, older = prepare() if is_under_way else _as_a_step(prepare, messages, config)
        if prompt is None:
            # The prefix that earlier reasoning was bound to cannot be made.
            turns = list(map(without_signed_reasoning, messages) if self.placement == "turn" else messages)
            system = turns.pop(0) if turns and isinstance(turns[0], SystemMessage) else None
            receipt = without_prompt(so_far) if self.placement == "turn" else so_far
            return Prompted(system if isinstance(system, SystemMessage) else None, turns, receipt, [])
        made: list[Any] = list(older if keeps_old_reasoning(prompt) else map(without_signed_reasoning, older))
        made += (from_core(turn, as_given=not self.trim) for turn in prompt.turns)
        # Many chat templates take one system message only, so ours joins the one that leads.
        leading = made.pop(0) if made and isinstance(made[0], SystemMessage) else None
        hits = list(map(_described, prompt.hits))
        return Prompted(system_with(leading, prompt.memory), made, so_far | prompt.receipt, hits)

    def note(self, prompted: Prompted, other: Any = None) -> dict[str, Any]:
        """For the reply's metadata. `other` is what a second memory has put there."""
        other = other if isinstance(other, dict) else {}
        return {
            **other,
            "hits": [*other.get("hits", ()), *prompted.hits],
            "inserts": {**other.get("inserts", {}), self.name: insert_of(prompted.receipt)},
        }

    def _prepare(
        self,
        thread: Thread,
        messages: Sequence[BaseMessage],
        so_far: Receipt,
        *,
        warn: bool,
        is_trimmed: bool,
    ) -> _Prepared:
        # A question that is asked again, as after a failure, is recalled for again.
        is_asked_anew = not messages or is_said_by_user(messages[-1])

        start = recent_start(messages, is_said_by_user)

        def prepare(given: Sequence[BaseMessage]) -> Prompt | None:
            history = [self._to_core(message) for message in given]
            if is_trimmed:
                history = [after_gap(each) if each.role == "user" else each for each in history]
            return self.binding.prepare(
                with_older_turns(thread) if start else thread,
                history,
                self.max_tokens,
                trim=self.trim,
                resume=False,  # the caller's messages are the history
                warn=warn,
                placement=self.placement,
                receipt=None if is_asked_anew or not insert_of(so_far) else so_far,
            )

        if not (self.trim and start):
            return _Prepared(prepare(messages[start:]), messages[:start])
        prompt = prepare([*filter(is_instruction, messages[:start]), *messages[start:]])
        # Unless all that is older has been folded, it may fit or belong in the summary.
        if prompt and (
            needs_history(prompt.receipt) or any(turn.origin is messages[start] for turn in prompt.turns)
        ):
            prompt = prepare(messages)
        return _Prepared(prompt, ())

    def _to_core(self, message: BaseMessage) -> Message:
        note = message.response_metadata.get(NOTE) if isinstance(message, AIMessage) else None
        inserts = note.get("inserts") if isinstance(note, dict) else None
        insert = inserts.get(self.name) if isinstance(inserts, dict) else None
        return with_insert(to_core(message), insert) if isinstance(insert, str) else to_core(message)


def default_name(kind: str, binding: Binding, space: str | None, space_from: object) -> str:
    """Checkpoints and traces hold the name, so it is the same after a restart and shows no user id."""
    key = getattr(space_from, "__qualname__", "function") if callable(space_from) else space_from
    mark = zlib.crc32(repr((binding.memory.folder.name, space, key)).encode())
    return f"{kind}_{mark:08x}"


def _as_a_step(
    prepare: Callable[[], _Prepared], messages: Sequence[BaseMessage], config: RunnableConfig | None
) -> _Prepared:
    """Callbacks and tracers see it as a retriever's run."""
    question = next((text_of(each.content) for each in reversed(messages) if is_said_by_user(each)), "")
    manager = get_callback_manager_for_config(ensure_config(config))
    run = manager.on_retriever_start(None, question, name="fieldmem.recall")
    try:
        prepared = prepare()
    except Exception as error:
        run.on_retriever_error(error)
        raise
    hits = prepared.prompt.hits if prepared.prompt else []
    run.on_retriever_end([Document(hit.excerpt, id=hit.id, metadata=_described(hit)) for hit in hits])
    return prepared


def _described(hit: Hit) -> dict[str, Any]:
    return {name: getattr(hit, name) for name in _OF_A_HIT}
