"""A conversation in a space: all that an adapter, or a user of no framework, needs in a turn."""

from collections.abc import Collection, Iterable

from fieldmem_core.api.aio import in_thread
from fieldmem_core.conversation import commit as committing
from fieldmem_core.conversation import last_turn
from fieldmem_core.conversation import prepare as preparing
from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.feedback.repairs import Feedback
from fieldmem_core.lessons import casebook
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case
from fieldmem_core.values.messages import Message, MessageLike, Prompt, read_messages
from fieldmem_core.values.records import Record, Repair


class Thread:
    """Get one from `Space.thread`."""

    def __init__(self, engine: Engine, space: str, name: str) -> None:
        self.name = checks.name(name, "thread")
        self._settings = engine.settings
        self._log = TurnLog(engine, space, name)

    def prepare(
        self,
        messages: Iterable[MessageLike] = (),
        max_tokens: int | None = None,
        *,
        trim: bool = True,
        resume: bool = True,
        warn: bool = False,
        recall: bool = True,
        shared: Collection[str] = (),
        query: str | None = None,
        now: checks.When | None = None,
    ) -> Prompt:
        """Core blocks, summary, recalled memories and recent turns, within `max_tokens`. Stores nothing.

        Args:
            messages: The whole history, or only what is new.
            trim: False leaves the messages as they are; the budget is then for `Prompt.memory` alone.
            resume: Put the thread's stored turns before messages that are all new.
            warn: Tell the model when turns are about to leave, so that it can save what matters.
            recall: False gives the window alone, which needs no embedder.
            shared: Further spaces to recall from.
            query: What to recall by, if not the last user message.
        """
        default = self._settings.window_tokens if trim else self._settings.context_tokens
        budget = default if max_tokens is None else checks.whole(max_tokens, "max_tokens", 1)
        if query is not None:
            query = read_messages([Message("user", query)])[0].content
        others = tuple(name for name in checks.names(shared, "shared") if name != self._log.space)
        options = preparing.Options(budget, trim, resume, warn, recall, others, query, now)
        return preparing.prepare(self._log, self._read(messages), options)

    def commit(self, messages: Iterable[MessageLike], *, fresh: int = 0) -> list[Record]:
        """Store what user and assistant said, once, however often it is resent. Returns the new records.

        Args:
            fresh: This many last messages were just said, even if the thread has heard the same before.
        """
        return committing.commit(self._log, self._read(messages), checks.whole(fresh, "fresh", 0))

    def put(self, messages: Iterable[MessageLike]) -> None:
        """Add messages as they happen. A question is in the window at once, and stored with its reply."""
        committing.put(self._log, self._read(messages))

    def set(self, messages: Iterable[MessageLike]) -> None:
        """Make these messages the conversation, and store those that are new. Nothing is forgotten."""
        committing.replace(self._log, self._read(messages))

    def reset(self) -> None:
        """Empty the window and its summary. Nothing is forgotten."""
        committing.reset(self._log)

    def messages(self) -> list[Message]:
        """The conversation since the last reset, with the turns that have left the window."""
        return committing.conversation(self._log)

    def feedback(
        self,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        *,
        passed: bool | None = None,
        text: str | None = None,
    ) -> Repair:
        """`Space.feedback` on the last turn. If that called tools, `passed` is its episode's outcome too."""
        return last_turn.feedback(self._log, Feedback("", helpful, harmful, passed, text))

    def add_case(self, case: Case) -> None:
        """Store the case of the last turn, once. It is forgotten with that turn."""
        casebook.add_to_turn(self._log, case)

    afeedback = in_thread(feedback)
    aprepare = in_thread(prepare)
    acommit = in_thread(commit)
    aput = in_thread(put)
    aset = in_thread(set)
    areset = in_thread(reset)
    amessages = in_thread(messages)

    def _read(self, messages: Iterable[MessageLike]) -> list[Message]:
        return [self._log.engine.redact.message(message) for message in read_messages(messages)]
