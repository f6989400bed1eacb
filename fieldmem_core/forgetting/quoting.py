"""What stays but quotes a forgotten text, and how each kind of it loses the quote.

What a user told us is never cut: it is theirs to forget. All that a model or a tool wrote is.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial

from fieldmem_core.conversation import log
from fieldmem_core.forgetting import selection
from fieldmem_core.forgetting.cutter import Cutter
from fieldmem_core.forgetting.plan import Plan
from fieldmem_core.forgetting.selection import Words
from fieldmem_core.memories import write
from fieldmem_core.memories.draft import new_content
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.skills import episodes, find, steps
from fieldmem_core.store.tables import blocks, cases, ledger, records, repairs, revisions, windows
from fieldmem_core.store.tables.records import Content, RecordRow
from fieldmem_core.store.tables.revisions import RevisionRow
from fieldmem_core.text import markup, quotes
from fieldmem_core.text.quotes import Bar, Quotes
from fieldmem_core.values.cases import Case
from fieldmem_core.values.lazy import cached_property
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import Erasure, Holder

AT_HOME = Bar(part=7, most=4)
IN_A_READER = Bar(part=12, most=5)
"""Another user may well speak of the same places and people."""
AFTER_ERASURE = Bar(part=12, most=12, whole=5)
"""Among all that a user ever said, much is what anyone says."""


class Forgotten:
    """The words that go, as they are looked for under one bar."""

    def __init__(self, words: Words, bar: Bar) -> None:
        self.quotes = Quotes([*words.told, *words.replies], bar)
        self._told = words.told
        self._has_replies = bool(words.replies)

    @cached_property
    def told(self) -> set[int]:
        return {phrase for text in self._told for phrase in self.quotes.phrases_in(text)}

    def could_come_from(self, row: RecordRow) -> set[int]:
        """The phrases that a memory which stays has of its own. A model repeats itself, but not the user."""
        if not row.is_assistant:
            return self.quotes.phrases_in(row.text)
        return self.quotes.phrases_in(row.text) - self.told if self._has_replies else set()


class Search:
    """One space, searched for quotes."""

    def __init__(
        self,
        plan: Plan,
        snapshot: Snapshot,
        forgotten: Forgotten,
        is_gone: Callable[[markup.SearchLine], bool],
    ) -> None:
        """`is_gone` tells the lines of a search's result that show a forgotten memory, however short."""
        self._plan = plan
        self._snapshot = snapshot
        self._db = snapshot.db
        self._forgotten = forgotten
        self._is_gone = is_gone

    def run(self) -> None:
        self._in_windows()
        if self._forgotten.quotes:
            self._out_of_windows()
            self._in_records()
            self._in_blocks()
            self._in_cases()
            self._in_ledger()
            self._in_repairs()

    # Whose words a quote is

    @cached_property
    def _ledger(self) -> list[ledger.CandidateRow]:
        return ledger.latest(self._db, self._snapshot.key)

    @cached_property
    def _lessons(self) -> set[str]:
        return {entry.id for entry in self._ledger}

    def _is_by_model(self, row: RecordRow) -> bool:
        return row.is_assistant or bool(row.detail) or not row.verified or row.id in self._lessons

    def _staying(self, *, by_model: bool = False) -> Iterator[RecordRow]:
        rows = records.of_space(self._db, self._snapshot.key, by_model=by_model)
        return (row for row in rows if row.key not in self._plan.doomed)

    @cached_property
    def _still_said(self) -> set[int]:
        """A phrase that a memory which stays has too may be a quote of that one.

        Read only once one is found.
        """
        said = (row for row in self._staying() if row.is_assistant or not self._is_by_model(row))
        return {phrase for row in said for phrase in self._forgotten.could_come_from(row)}

    @cached_property
    def _cutter(self) -> Cutter:
        """A whole secret is cut even if the user has said it twice."""
        secrets = self._forgotten.quotes.unmistakable & self._forgotten.told
        return Cutter(self._forgotten.quotes, self._still_said - secrets)

    @cached_property
    def _procedure_cutter(self) -> Cutter:
        """A task that was set twice has an episode for each time, and the other one's must stay whole."""
        return Cutter(self._forgotten.quotes, self._still_said)

    def _may_quote(self, *texts: str | None) -> bool:
        return any(text and self._forgotten.quotes.phrases_in(text) for text in texts)

    def _cut(
        self, kind: Holder, id: str | None, quote: str, carry_out: Callable[[Transaction], object]
    ) -> None:
        self._plan.add(Erasure("cut", kind, self._snapshot.name, id, quote, "quotes"), carry_out)

    def _delete(
        self, kind: Holder, id: str | None, text: str, carry_out: Callable[[Transaction], object]
    ) -> None:
        self._cutter.taken()
        self._plan.add(Erasure("delete", kind, self._snapshot.name, id, text, "quotes"), carry_out)

    # Memories

    def _in_records(self) -> None:
        rows = [row for row in self._staying(by_model=True) if self._is_by_model(row)]
        past = revisions.of_records(self._db, [row.key for row in rows if row.revision])
        cut_episodes: set[str] = set()
        for row in sorted(rows, key=lambda row: not row.is_episode):  # a skill follows its episodes
            history = past[row.key]
            has_cut_episode = bool(cut_episodes and row.detail and not row.is_episode) and not (
                cut_episodes.isdisjoint(find.detail_of(row)["episodes"])
            )
            older = (text for old in history for text in (old.text, old.metadata))
            if not (has_cut_episode or self._may_quote(row.text, row.metadata, *older)):
                continue
            if self._in_record(row, history, has_cut_episode) and row.is_episode:
                cut_episodes.add(row.id)

    def _in_record(self, row: RecordRow, history: list[RevisionRow], has_cut_episode: bool) -> bool:
        cutter = self._procedure_cutter if row.detail else self._cutter
        content = _without_quotes(row, cutter, self._snapshot)
        kept_history = [
            old._replace(text=cutter.text(old.text), metadata=to_json(cutter.json(json.loads(old.metadata))))
            for old in history
        ]
        quote = cutter.taken()
        if not (quote or has_cut_episode):
            return False
        if quotes.is_all_cut(content.text) and row.thread is None:  # a message keeps its place in its thread
            selection.delete(self._plan, self._snapshot, [row], "quotes")
            selection.delete_derived(self._plan, self._snapshot, [row.key])
        else:
            self._cut("memory", row.id, quote, partial(_rewrite, row, content, kept_history))
        return True

    # Conversations

    def _in_windows(self) -> None:
        for turn, payload in windows.payloads(self._db, self._snapshot.key).items():
            kept = None if turn in self._plan.withdrawn else self._payload_without_quotes(payload)
            if kept is not None:
                self._cut("message", json.loads(payload).get("id"), kept[1], partial(log.cut, turn, kept[0]))
        for window in windows.of_space(self._db, self._snapshot.key):
            if window.summary and self._may_quote(window.summary) and self._cutter.finds(window.summary):
                self._delete("summary", None, window.summary, partial(_unfold, window.thread))
            waiting = json.loads(window.waiting or "[]")
            results = [self._payload_without_quotes(json.dumps(message)) for message in waiting]
            if any(results):
                messages = [
                    json.loads(kept[0]) if kept else old for kept, old in zip(results, waiting, strict=True)
                ]
                quote = " … ".join(kept[1] for kept in results if kept)
                self._cut("message", None, quote, partial(_set_waiting, window.thread, json.dumps(messages)))

    def _out_of_windows(self) -> None:
        """A tool's result that has left its window cannot be searched, and a resend would bring it back."""
        if turns := windows.tool_turns_not_shown(self._db, self._snapshot.key):
            text = f"{len(turns)} tool calls and results that have left their windows"
            erasure = Erasure("delete", "message", self._snapshot.name, None, text, "unsearchable")
            self._plan.add(erasure, partial(selection.withdraw, turns))

    def _payload_without_quotes(self, payload: str) -> tuple[str, str] | None:
        """The new payload and what was cut, or None if it quotes nothing."""
        may_quote = self._may_quote(payload)
        if not (may_quote or markup.may_hold_search_lines(payload)):
            return None
        message = log.from_payload(payload, None)
        content, lines = markup.without_search_lines(message.content, self._is_gone, quotes.MARKER)
        kept = message.alter(content=content)
        if may_quote:
            kept = self._cutter.message(kept)
            lines.append(self._cutter.taken())
        return None if kept == message else (log.encoded(kept), " … ".join(filter(None, lines)))

    # The rest

    def _in_blocks(self) -> None:
        for name, text in blocks.read(self._db, self._snapshot.key).items():
            if self._may_quote(text) and (kept := self._cutter.lines(text)) != text:
                self._cut("block", name, self._cutter.taken(), partial(_write_block, name, kept))

    def _in_cases(self) -> None:
        for row in cases.latest(self._db, self._snapshot.key):
            if self._plan.doomed.isdisjoint((row.asked, row.reply)) and self._may_quote(row.data):
                kept = self._cutter.case(row.to_case())
                if quote := self._cutter.taken():
                    self._cut("case", row.id, quote, partial(_write_case, kept))

    def _in_ledger(self) -> None:
        quoting = [row for row in self._ledger if self._may_quote(row.text, row.reason, row.trials, row.plan)]
        going = ledger.made_from(self._db, list(self._plan.doomed)) if quoting else set()
        for row in (row for row in quoting if row.key not in going):
            if row.plan:  # it may be under test right now, with its words as they were
                if any(map(self._cutter.finds, (row.text, row.trials, row.plan))):
                    self._delete("candidate", row.id, row.text, partial(selection.drop_candidate, row.key))
                continue
            trials = to_json(self._cutter.json(json.loads(row.trials)))
            kept = row._replace(
                text=self._cutter.text(row.text), reason=self._cutter.text(row.reason), trials=trials
            )
            if quote := self._cutter.taken():
                self._cut("candidate", row.id, quote, partial(_rewrite_candidate, kept))

    def _in_repairs(self) -> None:
        for row in repairs.latest(self._db, self._snapshot.key):
            if row.origin in self._plan.doomed or not self._may_quote(row.question, row.topic, row.note):
                continue
            id = f"repair-{row.key}"
            # It is found by its question's vector and terms, which cannot be cut.
            if self._cutter.finds(row.question) or self._cutter.finds(row.topic):
                self._delete("repair", id, row.question, partial(selection.drop_repair, row.key))
            elif row.note and (note := self._cutter.text(row.note)) != row.note:
                self._cut("repair", id, self._cutter.taken(), partial(_set_note, row, note))


def _without_quotes(row: RecordRow, cutter: Cutter, snapshot: Snapshot) -> Content:
    """The text of an episode or a skill is made from its parts, so those are cut."""
    changed = partial(new_content, row, snapshot.zone, metadata=cutter.json(json.loads(row.metadata)))
    if not row.detail:
        return changed(text=cutter.text(row.text))
    if row.is_episode:
        episode = episodes.detail_of(row)
        episode["task"] = cutter.text(episode["task"])
        episode["steps"] = cutter.json(episode["steps"])
        episode["outcome"] = cutter.json(episode["outcome"])
        return changed(text=episodes.text_of(episode), detail=episode)
    skill = find.detail_of(row)
    skill["task"] = cutter.text(skill["task"])
    skill["steps"] = cutter.json(skill["steps"])
    skill["cautions"] = cutter.json(skill["cautions"])
    # Its cue holds loose words of its episodes. The next consolidation makes a new one.
    skill["wordings"] = [steps.stems(skill["task"])]
    skill["values"] = []
    skill.pop("pattern", None)
    skill["sources"] = ""
    return changed(text=find.text_of(skill), detail=skill)


def _rewrite(row: RecordRow, content: Content, history: list[RevisionRow], tx: Transaction) -> None:
    tx.rewrite(row, content)
    revisions.replace(tx.db, row.key, history)
    if content.text != row.text:
        write.tell_threads(tx, row, content.text)


def _unfold(thread: bytes, tx: Transaction) -> None:
    windows.unfold(tx.db, [thread])


def _set_waiting(thread: bytes, waiting: str, tx: Transaction) -> None:
    windows.set_waiting(tx.db, thread, waiting)


def _write_block(name: str, text: str, tx: Transaction) -> None:
    blocks.write(tx.db, tx.key, name, text)


def _write_case(case: Case, tx: Transaction) -> None:
    cases.add(tx.db, tx.key, case)


def _rewrite_candidate(row: ledger.CandidateRow, tx: Transaction) -> None:
    ledger.rewrite(tx.db, row)


def _set_note(row: repairs.RepairRow, note: str, tx: Transaction) -> None:
    repairs.set_note(tx.db, row, note)
