"""One user's or one agent's memories."""

import os
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from datetime import datetime, timedelta, tzinfo
from typing import Any, Literal, TextIO, Unpack, get_args, overload

from fieldmem_core.api import tracing
from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.field_map import FieldMap
from fieldmem_core.api.thread import Thread
from fieldmem_core.consolidation.run import consolidate
from fieldmem_core.context import build
from fieldmem_core.conversation import kept
from fieldmem_core.conversation.log import DEFAULT_THREAD
from fieldmem_core.errors import InputError
from fieldmem_core.exchange import export, import_file
from fieldmem_core.exchange.import_file import Options
from fieldmem_core.feedback import repairs
from fieldmem_core.feedback.solve import Attempt, Verify, solve
from fieldmem_core.forgetting import erase
from fieldmem_core.inspection.links import links_of
from fieldmem_core.inspection.map import contents
from fieldmem_core.lessons import casebook, propose, utility
from fieldmem_core.memories import coupling, listing, read, states, write
from fieldmem_core.profile import blocks, marks
from fieldmem_core.profile import build as profiles
from fieldmem_core.recall.request import Request
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.skills import episodes, find
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters, Item, shared_spaces
from fieldmem_core.values.cases import Case, Run
from fieldmem_core.values.receipt import Receipt, checked_receipt
from fieldmem_core.values.records import (
    Activation,
    Adjustment,
    Consolidation,
    Episode,
    Erasure,
    Hit,
    ImportReport,
    Layer,
    Link,
    MemoryContext,
    Page,
    Ranking,
    Record,
    Repair,
    Revision,
    Skill,
    Solution,
    Status,
    Verdict,
)
from fieldmem_core.values.statements import Profile, Statement

Ids = str | Record | Iterable[Record | str] | None


class Space:
    """Get one from `FieldMemory.space`. It is cheap, and safe to share between threads.

    A time is a datetime, a date, an ISO 8601 string or seconds since 1970; one without a zone is read in the
    space's. A `now` stands in for the clock. A `ttl` is a timedelta or seconds.

    Any call may raise `StoreError` if the store fails, and `InputError` for a wrong argument, in which case
    nothing was written. A call that takes an `id` raises `NotFoundError` if there is no such memory, unless
    it says otherwise.

    Attributes:
        name: The space's name.
    """

    def __init__(self, handle: SpaceHandle) -> None:
        self.name = handle.name
        self._handle = handle

    def __repr__(self) -> str:
        return f"Space({self.name!r})"

    @property
    def timezone(self) -> tzinfo:
        """Its own, or else the `timezone` setting."""
        return self._handle.clock().zone

    def now(self) -> datetime:
        """The time by the memory's clock, in the space's zone."""
        now, zone = self._handle.clock()
        return checks.to_datetime(now).astimezone(zone)

    # Writing

    def add(
        self,
        text: str,
        *,
        id: str | None = None,
        role: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        at: checks.When | None = None,
        metadata: Mapping[str, Any] | None = None,
        layer: Layer = "semantic",
        ttl: timedelta | float | None = None,
        verified: bool = True,
        importance: float | None = None,
        private: bool = False,
        supersedes: str | Collection[str] | None = None,
    ) -> Record:
        """Store a memory. It is on disk when this returns, and is embedded in the background.

        Args:
            text: What was said, word for word.
            id: By default a random one. The same id with the same text again changes nothing.
            role: Such as "user" or "assistant".
            speaker: The name of whoever said it.
            thread: Its conversation. A memory with no thread, role or speaker is a document.
            at: When it was said; by default now.
            metadata: Any JSON, to filter by.
            layer: A fact is "semantic", an event "episodic", and a way of doing something "procedural".
            ttl: How long after `at` it counts as archived.
            verified: False for what a model wrote of its own accord. That is private if it repeats a private
                memory.
            importance: From 0 to 1; by default judged from the text. It decides what is kept, not what is
                found.
            private: It never flows to a coupled space, and nor does anything made from it.
            supersedes: The ids of earlier memories that it replaces.

        Raises:
            InputError: The id has another text (code "id_taken"), or `redact` refused the text ("refused").
            NotFoundError: A memory to supersede is not there.
        """
        item = Item(
            text=text,
            id=id,
            role=role,
            speaker=speaker,
            thread=thread,
            at=at,
            metadata=metadata,
            layer=layer,
            ttl=ttl,
            verified=verified,
            importance=importance,
            private=private,
            supersedes=supersedes,
        )
        return write.add(self._handle, item)

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> list[Record]:
        """Store all of the `items`, or none. Each has the arguments of `add` as its keys.

        Raises:
            InputError: As `add` does. The message names the item.
        """
        return write.add_many(self._handle, items)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
        verified: bool | None = None,
    ) -> Record:
        """Change what is given of a memory. `history` keeps what its text and metadata were.

        Args:
            id: The memory's.
            text: Its new text. Reflections and summaries that were written from the old one go.
            metadata: In place of all its metadata.
            ttl: Counted from now. It unpins the memory.
            verified: As in `add`.

        Raises:
            InputError: Nothing is given, or the text is that of an episode or a skill.
        """
        return write.update(self._handle, id, text, metadata, ttl, verified)

    def replace(
        self,
        id: str,
        text: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
    ) -> Record:
        """Store a new memory under an id, in one step. It stays private if the old one was.

        Args:
            id: It need not be in use. If the memory that has it said something else, it loses its history,
                and what was written from it is archived.
            text: As in `add`.
            metadata: As in `add`.
            ttl: As in `add`.
        """
        return write.replace(self._handle, id, Item(id=id, text=text, metadata=metadata, ttl=ttl))

    @overload
    def forget(
        self,
        id: Ids = None,
        *,
        cascade: bool = False,
        dry_run: Literal[False] = False,
        **filters: Unpack[Filters],
    ) -> int: ...

    @overload
    def forget(
        self, id: Ids = None, *, cascade: bool = False, dry_run: Literal[True], **filters: Unpack[Filters]
    ) -> list[Erasure]: ...

    def forget(
        self, id: Ids = None, *, cascade: bool = False, dry_run: bool = False, **filters: Unpack[Filters]
    ) -> int | list[Erasure]:
        """Delete memories for good, with their history and what was made from them. Returns how many went.

        Their quotes are cut out of all that models and tools wrote.

        Args:
            id: That of a memory, a case or a candidate, or a list of ids or hits. An unknown one is no error.
            cascade: Also delete the replies and episodes that used them.
            dry_run: Change nothing, and return an `Erasure` for each thing that would be deleted or cut.
            filters: Those of `recall`, such as `thread`. Archived memories pass too, unless `deep=False`.

        Raises:
            InputError: There is neither an id nor a filter, or a filter is None.
            BusyError: They are deleted, but a reader keeps their bytes on disk. Repeat the call.
        """
        wanted = erase.wanted(self._handle, id, filters, cascade)
        if checks.flag(dry_run, "dry_run"):
            return erase.dry_run(self._handle, wanted)
        return erase.forget(self._handle, wanted)

    def erase(self) -> int:
        """Delete the whole space for good. Returns how many memories it had.

        Raises:
            BusyError: As `forget` does.
        """
        return erase.erase(self._handle)

    # Reading

    def get(self, id: str) -> Record | None:
        """The memory with this `id`, archived or not, or None."""
        return read.get(self._handle, id)

    def history(self, id: str) -> list[Revision]:
        """Every version of the memory with this `id`, and of those that it superseded, oldest first."""
        return read.history(self._handle, id)

    def count(self, *, deep: bool = False) -> int:
        """How many memories there are; with `deep`, archived and expired ones too."""
        return read.count(self._handle, deep)

    def records(self, limit: int | None = 50, *, offset: int = 0, **filters: Unpack[Filters]) -> list[Record]:
        """Memories, newest first.

        Args:
            limit: The most to return, or None for all.
            offset: How many to skip.
            filters: Those of `recall`.
        """
        offset = checks.whole(offset, "offset", 0)
        return listing.from_offset(self._handle, checks.limit(limit), offset, filters)

    def page(self, limit: int = 50, *, cursor: str | None = None, **filters: Unpack[Filters]) -> Page:
        """Memories, newest first. Writes between two pages make none appear twice, and hide none.

        Args:
            limit: The most to return.
            cursor: That of the page before.
            filters: Those of `recall`.
        """
        return listing.from_cursor(
            self._handle, checks.whole(limit, "limit", 1, checks.MAX_K), cursor, filters
        )

    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> list[Hit]:
        """The memories that answer a question best, the best first. Stores nothing.

        Args:
            query: The question.
            k: The most hits.
            now: What "yesterday" and the like are counted from.
            ranking: "field", "hybrid", "vector" or "paper"; by default the setting.
            shared: Further spaces to search, their private memories included.
            filters: `role`, `speaker`, `thread` and `layer`, each one value or several; `since`, `until` and
                `as_of`, each a time; `metadata`, which must match exactly; `deep=True` for the archive too.

        Raises:
            ModelError: The reranker failed, or the embedder did and keywords found nothing.
        """
        request = self._request(query, k, now, ranking, filters)
        with tracing.span(self._handle, "recall") as span:
            hits = build.recall(self._handle, request, shared_spaces(shared, self.name))
            span.hits(hits)
            span.words(query=query)
        return hits

    def context(
        self,
        query: str,
        max_tokens: int | None = None,
        *,
        k: int = checks.MAX_K,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        profile: bool = False,
        **filters: Unpack[Filters],
    ) -> MemoryContext:
        """Facts, like episodes and a skill, as a marked block for a prompt.

        Empty if nothing bears on the query.

        Args:
            query: The question or the task.
            max_tokens: The budget; by default the setting `context_tokens`.
            k: The most memories, if fewer than the budget allows.
            now: As in `recall`.
            ranking: As in `recall`.
            shared: As in `recall`.
            profile: Open with the profile, for which the default budget grows by `profile_tokens`.
            filters: As in `recall`. Of these, only `as_of` and a single `speaker` hold for the profile.

        Raises:
            ModelError: As `recall` does, or the tokenizer failed.
        """
        request = self._request(query, k, now, ranking, filters)
        budget = self._budget(max_tokens)
        if checks.flag(profile, "profile") and max_tokens is None:
            budget += self._handle.settings.profile_tokens
        with tracing.span(self._handle, "context") as span:
            found = build.context(
                self._handle, request, budget, shared_spaces(shared, self.name), profile=profile
            )
            span.hits(found.hits)
            span.counts(tokens=found.tokens, statements=len(found.profile))
            span.words(query=query)
        return found

    def profile(
        self, max_tokens: int | None = None, *, speaker: str | None = None, now: checks.When | None = None
    ) -> Profile:
        """What a model is told of the user with every request, and the statements that it is made of.

        Args:
            max_tokens: The budget; by default the setting `profile_tokens`.
            speaker: In a group, whose profile. By default everyone's statements are shown, with their names.
            now: As in `recall`.
        """
        tokens = (
            self._handle.settings.profile_tokens
            if max_tokens is None
            else checks.whole(max_tokens, "max_tokens", 0)
        )
        return profiles.up_to_date(self._handle, tokens, checks.optional_name(speaker, "speaker"), now)

    def statements(self, limit: int | None = 50) -> list[Statement]:
        """The user's statements, newest first, up to `limit`; replaced and dismissed ones too."""
        return marks.listing(self._handle, checks.limit(limit))

    def dismiss(self, id: str) -> None:
        """Keep the statement with this `id` out of the profile, until `undo`. Its memory stays as it is."""
        marks.dismiss(self._handle, id)

    def links(self, id: str) -> list[Link]:
        """The memories that the one with this `id` is joined to, and how."""
        return links_of(self._handle, id)

    def map(
        self, query: str | None = None, *, now: checks.When | None = None, ranking: Ranking | None = None
    ) -> FieldMap:
        """The space laid out by meaning.

        Args:
            query: A question, to show what it lights.
            now: Shows what had been said by then, and the standing field then.
            ranking: As in `recall`.

        Raises:
            ModelError: With a query, as `recall` does.
        """
        request = None if query is None else self._request(query, 10, now, ranking, {})
        return FieldMap(contents(self._handle, request, now))

    # Files

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        progress: Callable[[int, int], object] | None = None,
        **options: Unpack[Options],
    ) -> ImportReport:
        """Store the memories of a file or a folder. Run again, it stores nothing twice.

        Args:
            path: JSON Lines, JSON, CSV, text, Markdown, another program's export, or one of `export`.
            progress: Is told how many are done, and of how many.
            options: `dry_run=True` only reports. `format`, `encoding`, `date_order` and `keys` say what the
                file does not. `me` names the speaker who is the user. Of several people's memories, `account`
                picks one's, and `split=True` gives each a space. `forgotten=True` brings back what was
                imported and then forgotten. With `couplings=True` an export's couplings are restored too, so
                use it only for a file that you trust.

        Raises:
            InputError: The file is wrong, at the line that the message names. Nothing was added.
            BusyError: Another import into this space is running.
            ModelError: The embedder failed.
        """
        return import_file.import_file(self._handle, checks.path(path), progress, options)

    def export(self, to: str | os.PathLike[str] | TextIO) -> int:
        """Write the whole space as JSON Lines, which `import_file` restores. Returns how many memories.

        Args:
            to: A path, whose file is replaced, or an open text stream.

        Raises:
            NotFoundError: The space was never written.
        """
        if isinstance(to, str | os.PathLike) or not hasattr(to, "write"):
            return export.to_file(self._handle, checks.path(to))
        return export.to_stream(self._handle, to)

    # Conversations

    def thread(self, name: str = DEFAULT_THREAD) -> Thread:
        """The conversation of that `name`."""
        return Thread(self._handle, name)

    def blocks(self) -> dict[str, str]:
        """The core blocks by name. `Thread.prepare` puts them into every prompt."""
        return blocks.read(self._handle)

    def set_block(self, name: str, text: str) -> None:
        """Write the core block of that `name`. An empty `text` removes it."""
        blocks.write(self._handle, name, text)

    def edit_block(self, name: str, new: str, *, old: str | None = None) -> None:
        """Replace `old` by `new` in the core block of that `name`, or without `old` add a line.

        Raises:
            InputError: The block does not hold `old`.
        """
        blocks.edit(self._handle, name, new, old)

    # Time and use

    def archive(self, id: str, *, cascade: bool = False) -> None:
        """Hide a memory, and what was made from it, from all but a deep recall, until `restore`.

        Args:
            id: The memory's.
            cascade: Also hide the replies and episodes that used it.
        """
        erase.archive(self._handle, id, checks.flag(cascade, "cascade"))

    def restore(self, id: str) -> None:
        """Bring the memory with this `id` back from the archive, and what was hidden with it.

        A merged duplicate is its own memory again.
        """
        states.unarchive(self._handle, id)

    def pin(self, id: str) -> None:
        """Put the memory or the statement with this `id` first in the profile, and keep it from fading.

        A memory is also kept from expiring, and is brought back if it has faded or expired.
        """
        pin = marks.pin if marks.names_statement(self._handle, id) else states.pin
        pin(self._handle, id)

    def unpin(self, id: str) -> None:
        """Let the memory or the statement with this `id` fade again, and expire when it would have."""
        unpin = marks.unpin if marks.names_statement(self._handle, id) else states.unpin
        unpin(self._handle, id)

    def reinforce(self, used: Iterable[Record | str], *, now: checks.When | None = None) -> int:
        """Count a use, at `now`, of the `used` hits or ids. Returns how many of them this space holds."""
        return upkeep.reinforce(self._handle, used, now)

    def field(self, now: checks.When | None = None) -> dict[str, Activation]:
        """The standing field at `now`, by id. Stores nothing."""
        return upkeep.activations(self._handle, now)

    def consolidate(
        self,
        now: checks.When | None = None,
        *,
        replay: Callable[[Skill, Episode], bool | float] | None = None,
        run: Run | None = None,
    ) -> Consolidation:
        """Distil skills, merge duplicates, reflect, and let fade. Safe beside reads and writes.

        A model that fails is reported in the result's `errors`.

        Args:
            now: The time to carry the standing field on to.
            replay: Tries a skill on an episode's task, and says whether it worked.
            run: As in `propose`. Skills and reflections must then pass admission on the stored cases.

        Raises:
            InputError: `replay` raised (code "callback_failed").
        """
        return consolidate(self._handle, now, replay, run)

    def sources(self, id: str) -> list[Record]:
        """The evidence of the reflection or skill with this `id`, or a memory's merged duplicates."""
        return read.sources(self._handle, id)

    def couplings(self) -> dict[str, float]:
        """The spaces that flow into this one, each with its trust."""
        return coupling.sources(self._handle)

    # Feedback

    def feedback(
        self,
        question: str,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        *,
        passed: bool | None = None,
        text: str | None = None,
        shown: Iterable[Record | str] | None = None,
        now: checks.When | None = None,
        receipt: Receipt | None = None,
        idempotency_key: str | None = None,
    ) -> Repair:
        """Repair what a question, and any like it, recalls.

        Args:
            question: As it was asked.
            helpful: Hits or ids to recall for it from now on.
            harmful: Hits or ids to leave out.
            passed: Whether what was recalled was enough.
            text: What was wrong, such as "nothing about the deadline".
            shown: The hits or ids that `passed` and `text` speak of; by default the receipt's.
            now: The time of the question.
            receipt: That of its context. Without one, this process's last recall for it counts, or else a new
                one.
            idempotency_key: Makes a retry safe. The same key and feedback again give the first repair.

        Raises:
            NotFoundError: The space is empty, or an id names no memory.
            ModelError: The embedder failed.
        """
        given = repairs.Feedback(
            question=question,
            helpful=helpful,
            harmful=harmful,
            passed=passed,
            text=text,
            shown=shown,
            now=now,
            receipt=checked_receipt(receipt, self.name),
        )
        return repairs.give(self._handle, repairs.marked(self._handle, given, idempotency_key))

    def solve(
        self,
        question: str,
        attempt: Attempt,
        verify: Verify,
        *,
        rounds: int = 5,
        k: int = 10,
        max_tokens: int | None = None,
        now: checks.When | None = None,
    ) -> Solution:
        """Attempt with what `context` recalls, and after each failure repair that and try again.

        Args:
            question: What to recall by.
            attempt: Takes a `MemoryContext`, and returns an answer.
            verify: Takes that answer, and returns True or False, or a pair of that and what was wrong.
            rounds: The most attempts.
            k: As in `context`.
            max_tokens: As in `context`.
            now: As in `context`.

        Raises:
            InputError: `attempt` or `verify` raised (code "callback_failed"). Its exception is the
                `__cause__`.
            ModelError: As `context` does.
        """
        request = self._request(question, k, now, None, {})
        rounds = checks.whole(rounds, "rounds", 1, 100)
        return solve(self._handle, request, self._budget(max_tokens), attempt, verify, rounds)

    def repairs(self, limit: int | None = 50) -> list[Repair]:
        """The log of feedback, newest first, up to `limit`."""
        return repairs.listing(self._handle, checks.limit(limit))

    def undo(self, id: str) -> None:
        """Take back the repair or the adjustment with this `id`. It stays in its log.

        For a statement, take back its dismissal, or else its being replaced by what has been said so far.
        """
        if marks.names_statement(self._handle, id):
            marks.undo(self._handle, id)
        elif checks.serial(id, "adjustment"):
            utility.undo(self._handle, id)
        else:
            repairs.undo(self._handle, id)

    # Episodes and skills

    def add_episode(
        self,
        task: str,
        steps: Iterable[str],
        success: bool | None = None,
        *,
        outcome: str | None = None,
        facts: Iterable[Record | str] | None = None,
        id: str | None = None,
        at: checks.When | None = None,
        metadata: Mapping[str, Any] | None = None,
        private: bool = False,
        receipt: Receipt | None = None,
    ) -> Episode:
        """Store an attempt at a task. It is private if anything that was recalled for it is.

        Args:
            task: As it was asked.
            steps: What was done, in order.
            success: None until `report_episode` says.
            outcome: How it ended, in words.
            facts: The hits or ids that it was grounded in; by default the receipt's confident ones.
            id: As in `add`.
            at: As in `add`.
            metadata: As in `add`.
            private: As in `add`.
            receipt: That of its context. Without one, this process's last recall for it counts, or else a new
                one.

        Raises:
            NotFoundError: An id in `facts` names no memory.
        """
        detail = episodes.checked(task, steps, success, outcome)
        item = Item(id=id, at=at, metadata=metadata, private=private)
        return episodes.add(self._handle, detail, item, facts, checked_receipt(receipt, self.name))

    def episode(self, id: str) -> Episode | None:
        """The episode with this `id`, or None."""
        return episodes.get(self._handle, id)

    def report_episode(self, id: str, success: bool, outcome: str | None = None) -> Episode:
        """Say whether the episode with this `id` was a `success`, and its `outcome` in words.

        Raises:
            InputError: The memory is no episode.
        """
        return episodes.report(self._handle, id, success, outcome)

    def skills(self, task: str | None = None, k: int | None = None) -> list[Skill]:
        """Up to `k` skills that fit a `task`, best first; without a task, all of them.

        Raises:
            ModelError: The embedder failed.
        """
        if task is not None:
            checks.text(task, "The task")
        most = checks.MAX_K if k is None else checks.whole(k, "k", 1, checks.MAX_K)
        return [find.to_skill(row) for row in find.fitting(self._handle, task, most)]

    # Lessons

    def propose(
        self,
        text: str,
        cases: Iterable[Case] | None = None,
        *,
        run: Run,
        origin: Case | str | None = None,
        wait: bool = True,
        risk: float = 0.1,
        budget: int = 128,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        private: bool = False,
    ) -> Verdict:
        """Store a lesson only if replay shows that it helps.

        Args:
            text: The lesson.
            cases: By default, the nearest stored ones.
            run: Replays a case with a list of memories, and gives a reward or an `Outcome`. What it raises
                goes into the verdict.
            origin: The case that the lesson came from. It is left out if there are others.
            wait: False queues the lesson, and gives a pending verdict.
            risk: The most chance that a useless lesson gets in.
            budget: The most calls of `run`.
            id: As in `add`.
            metadata: As in `add`.
            private: As in `add`.

        Raises:
            ModelError: The embedder failed. A candidate that was entered stays pending.
        """
        item = Item(id=id, metadata=metadata, private=private)
        proposal = propose.Proposal(
            text=text, cases=cases, origin=origin, risk=risk, budget=budget, item=item
        )
        return propose.propose(self._handle, proposal, run, wait)

    def transfer(
        self,
        id: str,
        to: "Space | str",
        cases: Iterable[Case] | None = None,
        *,
        run: Run,
        risk: float = 0.1,
        budget: int = 128,
    ) -> Verdict:
        """Propose a lesson, without its particulars, in another space. It is forgotten with its original.

        Args:
            id: The lesson's.
            to: A space of this store, or its name.
            cases: As in `propose`; by default the nearest of that space.
            run: As in `propose`.
            risk: As in `propose`.
            budget: As in `propose`.

        Raises:
            InputError: The lesson is private (code "private").
            ModelError: The LLM or the embedder failed.
        """
        if isinstance(to, Space):
            if to._handle.store.database.location != self._handle.store.database.location:
                raise InputError(
                    "transfer reaches only spaces of the same store. Propose the text there instead."
                )
            to = to.name
        proposal = propose.Proposal(cases=cases, risk=risk, budget=budget)
        return propose.transfer(self._handle, id, checks.name(to, "to"), proposal, run)

    def resume_proposals(self, run: Run) -> list[Verdict]:
        """Decide the pending candidates by `run`, going on from the replays that they have had."""
        return propose.resume(self._handle, run)

    def verdict(self, id: str) -> Verdict:
        """The ledger's entry with this `id`."""
        return propose.verdict(self._handle, id)

    def ledger(self, limit: int | None = 50, *, status: Status | None = None) -> list[Verdict]:
        """Candidates and their verdicts, newest first, up to `limit`; with a `status`, only those."""
        if status is not None:
            checks.choice(status, "status", get_args(Status))
        return propose.listing(self._handle, checks.limit(limit), status)

    def add_case(self, case: Case) -> None:
        """Store a `case` for later proposals. It takes the place of one with the same id."""
        casebook.add(self._handle, case)

    def cases(self, limit: int | None = 50) -> list[Case]:
        """The stored cases, newest first, up to `limit`."""
        return casebook.listing(self._handle, checks.limit(limit))

    def observe(self, used: Iterable[Record | str], reward: float) -> list[Adjustment]:
        """Move the utility weights of the `used` hits or ids by their task's `reward`, from 0 to 1.

        Raises:
            NotFoundError: An id names no memory.
        """
        return utility.observe(self._handle, used, reward)

    def adjustments(self, limit: int | None = 50) -> list[Adjustment]:
        """What was done to utility weights and to lessons, newest first, up to `limit`."""
        return utility.listing(self._handle, checks.limit(limit))

    aadd = in_thread(add)
    aadd_many = in_thread(add_many)
    aget = in_thread(get)
    aupdate = in_thread(update)
    arecall = in_thread(recall)
    acontext = in_thread(context)
    aprofile = in_thread(profile)
    aforget: Callable[..., Coroutine[Any, Any, Any]] = in_thread(forget)
    aerase = in_thread(erase)
    areinforce = in_thread(reinforce)
    aconsolidate = in_thread(consolidate)
    afeedback = in_thread(feedback)
    asolve = in_thread(solve)
    aadd_episode = in_thread(add_episode)
    askills = in_thread(skills)
    apropose = in_thread(propose)
    aobserve = in_thread(observe)

    def _remember(self, text: str) -> Record:
        """For the model's tool."""
        return write.add_note(self._handle, self._as_kept(text))

    def _as_kept(self, text: str) -> str:
        """What a model writes with a tool is part of a turn."""
        return str(kept.of_value(text, self._handle.settings))

    def _budget(self, max_tokens: int | None) -> int:
        if max_tokens is None:
            return self._handle.settings.context_tokens
        return checks.whole(max_tokens, "max_tokens", 0)

    def _request(
        self, query: str, k: int, now: checks.When | None, ranking: Ranking | None, filters: Filters
    ) -> Request:
        return Request(
            query=checks.text(query, "The query"),
            k=checks.whole(k, "k", 1, checks.MAX_K),
            ranking=checks.choice(ranking or self._handle.settings.ranking, "ranking", get_args(Ranking)),
            now=now,
            filters=filters,
        )
