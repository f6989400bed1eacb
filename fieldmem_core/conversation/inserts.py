"""What a prompt added in one turn, as references from which the same text can be made again.

The text is cut into runs, each of which is found in one of its sources or among our own phrases. An insert
holds only where those runs lie, and a seal over the sources. So it has no words to forget, and it gives
nothing once a source has been forgotten, changed or withheld from the reader.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import couplings, records, statements
from fieldmem_core.store.tables.records import HIDDEN, RecordRow
from fieldmem_core.text import markup, truncate
from fieldmem_core.values import checks
from fieldmem_core.values.records import MemoryContext

_Key = Annotated[int, Field(ge=0, lt=2**63)]
_FIRST_PIECE = re.compile(r"\w+|.", re.DOTALL)
_TWO_LETTERS = re.compile(r"\w\w")


class Insert(BaseModel):
    model_config = ConfigDict(frozen=True)

    asked: str
    """The digest of the turn's question."""
    opens: bool = False
    """The prompt was built anew here. The text leads it, and no earlier insert counts."""
    adopts: bool = False
    """It is the first in a conversation that began without us. It goes with its question all the same."""
    stale: NonNegativeInt = 0
    """How many messages the model had written in this turn by then."""
    before: str = ""
    """In a trimmed prompt, a seal over the conversation up to the question."""
    left_out: NonNegativeInt = 0
    """How many messages it summarised by itself, beyond those that were folded."""
    summary_tokens: int = 0
    today: str = ""
    records: tuple[_Key, ...] = ()
    wordings: tuple[_Key, ...] = ()
    """The statements that an LLM has tidied."""
    blocks: tuple[str, ...] = ()
    """Seals over the names of core blocks."""
    runs: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] = ()
    """Each is a start and a length in the sources."""
    seal: str = ""

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Remade(NamedTuple):
    text: str
    private: bool = False


def read(saved: str | bytes | None) -> Insert | None:
    """None for one that is lost. It may have come back through a client, so it can be anything."""
    try:
        return Insert.model_validate_json(saved or "")
    except ValidationError:
        return None


class Sources:
    """The texts that some inserts refer to, as they are now and as this reader may see them."""

    def __init__(
        self,
        snapshot: Snapshot,
        log: TurnLog,
        shared: Sequence[str],
        blocks: Mapping[str, str],
        inserts: Sequence[Insert],
    ) -> None:
        self._snapshot = snapshot
        self._log = log
        self._blocks = {log.seal(name): {name: text} for name, text in blocks.items()}
        self._rows = snapshot.by_key({key for insert in inserts for key in insert.records})
        self._wordings = statements.wordings(snapshot.db, {key for each in inserts for key in each.wordings})
        self._readable = {each.key: each.name for each in (snapshot, *map(snapshot.of_space, shared))}
        self._coupled = {}
        if any(row.space not in self._readable for row in self._rows.values()):
            self._coupled = {each.key: each.name for each in couplings.sources(snapshot.db, snapshot.key)}
        marks = statements.marks(snapshot.db, snapshot.key) if self._rows else ()
        self._dismissed = [(mark.record, mark.place) for mark in marks if mark.dismissed]

    def remake(self, insert: Insert, summary: str = "") -> Remade | None:
        """None if something that it showed is forgotten or corrected."""
        if not insert.runs:
            return Remade("")
        corpus = self.corpus(insert, summary)
        if corpus is None or self.seal(insert, corpus) != insert.seal:
            return None
        return Remade(_text(insert, corpus), any(self._rows[key].private for key in insert.records))

    def as_it_was(self, insert: Insert) -> str | None:
        """For a person who looks back: the text, even if what it showed was since dismissed or superseded."""
        if not insert.runs:
            return ""
        corpus = self.corpus(insert, "")
        if corpus is None:
            return None
        dismissed, replaced = self._withdrawn(insert)
        states = product((dismissed, []), (replaced, []))
        is_sealed = any(self._seal(insert, corpus, *state) == insert.seal for state in states)
        return _text(insert, corpus) if is_sealed else None

    def corpus(self, insert: Insert, summary: str) -> str | None:
        """All that the text may quote, written as a prompt would write it."""
        parts = [
            markup.own_words(insert.today),
            summary,
            *(self._quotable(self._rows.get(key)) for key in insert.records),
            *(markup.escape(self._wordings.get(key) or "") for key in insert.wordings),
            *(markup.core_blocks(self._blocks.get(seal, {})) for seal in insert.blocks),
        ]
        return None if None in parts else "\0".join(map(str, parts))

    def seal(self, insert: Insert, corpus: str) -> str:
        return self._seal(insert, corpus, *self._withdrawn(insert))

    def _withdrawn(self, insert: Insert) -> tuple[list[tuple[int, int]], list[int]]:
        """Of its records, the sentences that are dismissed, and those that are superseded."""
        dismissed = [mark for mark in self._dismissed if mark[0] in insert.records]
        replaced = [key for key in insert.records if self._rows[key].superseded_by]
        return dismissed, replaced

    def _seal(
        self, insert: Insert, corpus: str, dismissed: list[tuple[int, int]], replaced: list[int]
    ) -> str:
        return self._log.seal(corpus, repr((insert.runs, dismissed, replaced)))

    def _quotable(self, row: RecordRow | None) -> str | None:
        if row is None or row.archived in HIDDEN or (row.ends is not None and row.ends <= self._snapshot.now):
            return None
        space = self._readable.get(row.space) or (None if row.private else self._coupled.get(row.space))
        if space is None:
            return None
        day = markup.day(checks.to_datetime(row.at), self._snapshot.zone)
        return markup.quotable(day, row, space, row.text)


def describe(
    snapshot: Snapshot,
    log: TurnLog,
    insert: Insert,
    text: str,
    *,
    recalled: MemoryContext,
    blocks: Mapping[str, str],
    summary: str,
    shared: Sequence[str],
) -> Insert | None:
    """`insert` with the references of `text`. None if a source has changed since the text was written."""
    if not text:
        return insert
    keys = _shown_records(snapshot, recalled)
    questions, wordings = statements.worded_with(snapshot.db, keys)
    references = {
        "today": markup.today_in(text),
        "records": tuple(dict.fromkeys((*keys, *questions))),
        "wordings": tuple(wordings),
        "blocks": tuple(map(log.seal, blocks)),
    }
    insert = insert.model_copy(update=references)
    sources = Sources(snapshot, log, shared, blocks, [insert])
    corpus = sources.corpus(insert, summary)
    runs = tuple(_runs(text, corpus or ""))
    if corpus is None or sum(length for _, length in runs) < len(text):
        return None
    insert = insert.model_copy(update={"runs": runs})
    return insert.model_copy(update={"seal": sources.seal(insert, corpus)})


def _text(insert: Insert, corpus: str) -> str:
    return "".join(corpus[start : start + length] for start, length in insert.runs)


def _shown_records(snapshot: Snapshot, recalled: MemoryContext) -> list[int]:
    hits = [hit for hit in recalled.hits if hit.tokens]
    stated = snapshot.by_id({statement.source for statement in recalled.profile}).values()
    # Feedback may have joined a hit to the turn before it.
    shaped = snapshot.by_key([hit._key for hit in hits if hit._is_shaped and hit.excerpt not in hit.text])
    joined = (records.turn_before(snapshot.db, row) for row in shaped.values())
    return [*(hit._key for hit in hits), *(row.key for row in (*stated, *joined) if row)]


def _runs(text: str, corpus: str) -> Iterable[tuple[int, int]]:
    """The longest first. It ends early at a word that no source has, rather than spell that out."""
    place = 0
    while piece := _FIRST_PIECE.match(text, place):
        length = 0
        start = found = corpus.find(piece[0])
        while found >= 0:
            start = found
            line = text[place : text.find("\n", place + length + 1) + 1 or len(text)]
            length = truncate.largest(len(line), partial(_agree, line, corpus, start))
            found = corpus.find(text[place : place + length + 1], start) if place + length < len(text) else -1
        while 0 < length < len(text) - place and _is_within_word(text, place + length):
            length -= 1
        if length == 0:
            return
        yield start, length
        place += length


def _is_within_word(text: str, place: int) -> bool:
    return _TWO_LETTERS.match(text, place - 1) is not None


def _agree(line: str, corpus: str, start: int, length: int) -> bool:
    return corpus.startswith(line[:length], start)
