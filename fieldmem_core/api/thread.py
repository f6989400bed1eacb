"""A conversation in a space: all that an adapter, or a user of no framework, needs in a turn."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal, get_args

from fieldmem_core.api import tracing
from fieldmem_core.api.aio import in_thread
from fieldmem_core.consolidation import automatic
from fieldmem_core.conversation import commit, last_turn, prepare
from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.conversation.shown import Told
from fieldmem_core.feedback.repairs import Feedback, marked
from fieldmem_core.forgetting import by_tool
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.text import markup
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import shared_spaces
from fieldmem_core.values.cases import Case, Replayer
from fieldmem_core.values.messages import Message, MessageLike, Placement, Prompt, last_turn_start
from fieldmem_core.values.providers import read_messages
from fieldmem_core.values.receipt import Receipt, checked_receipt
from fieldmem_core.values.records import Record, Repair


class Thread:
    """Get one from `Space.thread`.

    Messages are `Message`s, or the dictionaries and objects of OpenAI's and Anthropic's SDKs.

    Any call may raise `StoreError` if the store fails, and `InputError` for a wrong argument or message.

    Attributes:
        name: The conversation's name within its space.
    """

    def __init__(self, space: SpaceHandle, name: str) -> None:
        self.name = checks.name(name, "thread")
        self._space = space
        self._shows_older = False
        self._learns = False

    def prepare(
        self,
        messages: Iterable[MessageLike] = (),
        max_tokens: int | None = None,
        *,
        trim: bool = True,
        resume: bool = True,
        warn: bool = False,
        recall: bool | Literal["keywords"] = True,
        shared: Collection[str] = (),
        query: str | None = None,
        now: checks.When | None = None,
        placement: Placement = "system",
        receipt: Receipt | None = None,
    ) -> Prompt:
        """Core blocks, summary, profile, recalled memories and recent turns, within a budget. Stores nothing.

        Args:
            messages: The whole history, or only what is new.
            max_tokens: The budget. By default the setting `window_tokens`, or without `trim`
                the sum of `context_tokens` and `profile_tokens`.
            trim: False leaves the messages as they are; the budget is then for `Prompt.memory` alone.
            resume: Put the thread's stored turns before messages that are all new.
            warn: Tell the model when turns are about to leave, so that it can save what matters.
            recall: False gives the window and the profile alone, and "keywords" adds what shares words
                with the question. Neither needs the embedder.
            shared: Further spaces to recall from.
            query: What to recall by, if not the last user message.
            now: The time to recall at, in place of the clock's.
            placement: "system" puts all of the memory into `Prompt.memory`, anew at each call. With "turn",
                each prompt extends the one before: a later turn's memory goes with its question.
            receipt: After a tool round, that of this turn's last prompt.

        Raises:
            ModelError: The tokenizer failed. If the embedder or the reranker does, it warns and goes on.
        """
        settings = self._space.settings
        budget = settings.window_tokens if trim else settings.context_tokens + settings.profile_tokens
        if max_tokens is not None:
            budget = checks.whole(max_tokens, "max_tokens", 1)
        if query is not None:
            query = read_messages([Message("user", query)])[0].content
        options = prepare.Options(
            budget=budget,
            trim=trim,
            resume=resume,
            warn=warn,
            recall=recall,
            shared=shared_spaces(shared, self._space.name),
            query=query,
            now=now,
            shows_older=self._shows_older,
            placement=checks.choice(placement, "placement", get_args(Placement)),
            receipt=checked_receipt(receipt, self._space.name),
        )
        with tracing.span(self._space, "prepare") as span:
            read = self._read(messages)
            prompt = prepare.prepare(self._log, read, options)
            span.hits(prompt.hits)
            span.counts(tokens=prompt.tokens, statements=len(prompt.profile))
            span.words(thread=self.name, query=query or (read[last_turn_start(read)].content if read else ""))
        return prompt

    def commit(
        self,
        messages: Iterable[MessageLike],
        *,
        fresh: int = 0,
        receipt: Receipt | None = None,
        shared: Collection[str] = (),
        idempotency_key: str | None = None,
    ) -> list[Record]:
        """Store what user and assistant said, once, however often it is resent. Returns the new records.

        Args:
            messages: The whole history, or only what is new.
            fresh: This many last messages were just said, even if the thread has heard the same before.
            receipt: That of the prompt for the last reply, which is linked to what that showed and is as
                private. Without one, this process's last prompt for the question counts, or else a new
                recall.
            shared: The further spaces that the prompt recalled from, for that recall.
            idempotency_key: Makes a retry safe where the `fresh` messages have no ids.
        """
        fresh = checks.whole(fresh, "fresh", 0)
        given = checks.items(messages, "messages", "messages")
        with tracing.span(self._space, "commit") as span:
            read = self._read(given)
            if fresh:  # a provider's message may hold several of ours, or be part of one
                fresh = len(read_messages(given[-fresh:]))
            log = self._log
            if idempotency_key is not None:
                read = commit.with_ids(log, read, fresh, checks.name(idempotency_key, "idempotency_key"))
            added = commit.commit(log, read, fresh, self._told(receipt, shared))
            by_tool.finish(self._space, read)
            span.counts(stored=len(added))
        return added

    def put(
        self, messages: Iterable[MessageLike], *, receipt: Receipt | None = None, shared: Collection[str] = ()
    ) -> None:
        """Add messages as they happen. A question is in the window at once, and is stored with its reply.

        Args:
            messages: Only what is new.
            receipt: With a reply, as in `commit`.
            shared: As in `commit`.
        """
        with tracing.span(self._space, "put"):
            read = self._read(messages)
            commit.put(self._log, read, self._told(receipt, shared))
            by_tool.finish(self._space, read)

    def set(self, messages: Iterable[MessageLike]) -> None:
        """Make these `messages` the conversation, and store those that are new. Nothing is forgotten."""
        commit.replace(self._log, self._read(messages))

    def reset(self) -> None:
        """Empty the window and its summary. Nothing is forgotten."""
        commit.reset(self._log)

    def messages(self) -> list[Message]:
        """The conversation since the last reset, with the turns that have left the window."""
        return commit.conversation(self._log)

    def feedback(
        self,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        *,
        passed: bool | None = None,
        text: str | None = None,
        receipt: Receipt | None = None,
        reply: Record | str | None = None,
        idempotency_key: str | None = None,
    ) -> Repair:
        """`Space.feedback` on a turn, by default the last.

        Args:
            helpful: Hits or ids to recall for its question from now on.
            harmful: Hits or ids to leave out.
            passed: Whether the reply was good. If the turn called tools, this is its episode's outcome too.
            text: What was wrong.
            receipt: That of its prompt, which names the turn and says what it was shown.
            reply: The reply, or its id, which also names it.
            idempotency_key: As in `Space.feedback`.

        Raises:
            NotFoundError: The thread has no finished turn, or an id names no memory.
            ModelError: The embedder failed.
        """
        receipt = checked_receipt(receipt, self._space.name)
        reply = reply.id if isinstance(reply, Record) else reply
        given = Feedback(helpful=helpful, harmful=harmful, passed=passed, text=text, receipt=receipt)
        given = marked(self._space, given, idempotency_key, self.name, reply, receipt and receipt._asked)
        return last_turn.feedback(self._log, given, reply)

    def add_case(self, case: Case) -> None:
        """Store the `case` of the last turn, once. It is forgotten with that turn."""
        last_turn.add_case(self._log, case)

    afeedback = in_thread(feedback)
    aprepare = in_thread(prepare)
    acommit = in_thread(commit)
    aput = in_thread(put)
    aset = in_thread(set)
    areset = in_thread(reset)
    amessages = in_thread(messages)

    @property
    def _log(self) -> TurnLog:
        return TurnLog(self._space, self.name, learns=self._learns)

    def _learn_by_itself(self, replayer: Replayer | None = None) -> None:
        """For an adapter, before it writes."""
        self._learns = True
        if replayer:
            self._space.store.replayers.put(self._space.name, replayer)
        automatic.in_the_next_pause(self._space)

    def _ends_with(self, messages: Iterable[MessageLike], count: int) -> bool:
        return commit.ends_with(self._log, self._read(messages), count)

    def _told(self, receipt: object, shared: object) -> Told:
        return Told(checked_receipt(receipt, self._space.name), shared_spaces(shared, self._space.name))

    def _read(self, messages: Iterable[MessageLike]) -> list[Message]:
        read = list(map(_without_memory, read_messages(messages)))
        redact = self._space.store.redact
        return list(map(redact.message, read)) if redact else read


def _without_memory(message: Message) -> Message:
    """A prompt may come back as a history, or pass through a second memory."""
    if message.role != "user" or not message.content.startswith("<"):
        return message
    return replace(message, content=markup.after_memory(message.content))
