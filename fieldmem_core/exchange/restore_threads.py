"""Storing the threads of an export, so that a resent history is known as it was where it came from."""

import json
import logging
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any

from fieldmem_core.conversation import log as turn_log
from fieldmem_core.exchange import export_schema as schema
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import export_rows, threads, turns, windows
from fieldmem_core.store.tables.threads import DigestKey
from fieldmem_core.store.tables.turns import TurnRow
from fieldmem_core.values.messages import Message

log = logging.getLogger("fieldmem")


class Threads:
    """Is given the lines in order. Each `turn` and `window` line belongs to the last `thread` line."""

    def __init__(self, tx: Transaction, header: schema.Header, keys: Mapping[str | None, int]) -> None:
        self._tx = tx
        self._db = tx.db
        self._records = keys
        self._own = threads.of_space(tx.db, tx.name)
        self._is_first = not self._own
        self._key = self._agree_on_key(header.digest_key)
        self._open: _Thread | None = None

    def memory(self, line: schema.Memory) -> None:
        """Where the file's digests are of no use, a message is at least known by its text."""
        record = self._records.get(line.id)
        if self._key or not (record and line.turn and line.thread):
            return
        if not export_rows.seen_by_threads(self._db, [record]):
            key = self._tx.digest_key
            texts = (*(old.text for old in line.history), line.text)
            first, *later = (key.message(line.role, text) for text in texts)
            threads.register(self._db, self._tx.name, key.thread(line.thread))
            turn = turns.log(self._db, key.thread(line.thread), first, record=record)
            turns.add_revised_digests(self._db, turn, later)

    def thread(self, line: schema.Thread) -> None:
        self.finish()
        key = self._key
        if key is None:
            return
        digest = key.masked(bytes.fromhex(line.digest))
        # A file must not be able to name a thread of another space.
        if self._is_first or digest in self._own or (line.name and key.thread(line.name) == digest):
            self._open = _Thread(self._tx, key, digest, line)

    def turn(self, line: schema.Turn) -> None:
        if self._open:
            self._open.add_turn(line, self._records.get(line.memory))

    def window(self, line: schema.InWindow) -> None:
        if self._open:
            self._open.add_to_window(line)

    def finish(self) -> None:
        if self._open:
            self._open.finish()
        self._open = None

    def _agree_on_key(self, given: schema.DigestKey | None) -> DigestKey | None:
        if given is None:
            return None
        secret = bytes.fromhex(given.secret)
        if self._is_first:
            return threads.adopt_key(self._db, self._tx.name, secret, given.label)
        own = self._tx.digest_key
        if (own.secret, own.label) == (secret, given.label):
            return own
        log.warning(
            "The space has had conversations of its own, so the export's windows and its digests of "
            "forgotten messages are left out. To keep them, import into a new space."
        )
        return None


class _Thread:
    def __init__(self, tx: Transaction, key: DigestKey, digest: bytes, line: schema.Thread) -> None:
        self._tx = tx
        self._db = tx.db
        self._key = key
        self._digest = digest
        self._line = line
        self._known: defaultdict[bytes, deque[TurnRow]] = defaultdict(deque)
        for row in turns.of_thread(tx.db, digest):
            self._known[row.digest].append(row)
        self._takes_window = not windows.is_open(tx.db, digest)  # one that is in use stays as it is
        windows.open_window(tx.db, digest, tx.row)
        self._turns: list[int | None] = []  # None for one that is not to be shown
        self._keys: list[int] = []
        self._parents: dict[int, int] = {}  # by key, the number of its parent, which may come later
        self._folded: list[int] = []
        self._is_whole = True
        self._erased_until = 0

    def add_turn(self, line: schema.Turn, record: int | None) -> None:
        digest = bytes.fromhex(line.digest)
        if self._known[digest]:
            row = self._known[digest].popleft()
            turn = row.key
            if row.record is None and (record or self._takes_window):
                turns.reattach(self._db, turn, record, withdrawn=line.withdrawn)
        else:
            flags = line.model_dump(include={"spoken", "tool", "withdrawn", "cut", "abandoned"})
            id_digest = self._key.masked(bytes.fromhex(line.id_digest)) if line.id_digest else None
            turn = turns.log(self._db, self._digest, digest, id_digest=id_digest, record=record, **flags)
            turns.add_revised_digests(self._db, turn, list(map(bytes.fromhex, line.revised)))
            if line.parent is not None:
                self._parents[turn] = line.parent
            if line.prompted:  # its references would name other keys here
                turns.set_inserted(self._db, [turn], turns.LOST)
        self._keys.append(turn)
        self._turns.append(turn if record or not line.spoken else None)
        if line.erased:
            self._erased_until = turn

    def add_to_window(self, line: schema.InWindow) -> None:
        turn = self._turns[line.turn]
        if turn is None:  # its memory was taken out of the file
            self._is_whole = False
        elif self._takes_window:
            windows.append(self._db, self._digest, {turn: turn_log.encoded(self._redacted(line.message))})
            if line.folded:
                self._folded.append(turn)

    def finish(self) -> None:
        for turn, number in self._parents.items():
            if number < len(self._keys):
                turns.set_parent(self._db, turn, self._keys[number])
        if not self._takes_window:
            return
        db = self._db
        threads.set_erased_until(db, self._digest, self._erased_until)
        windows.set_waiting(
            db, self._digest, turn_log.to_waiting(list(map(self._redacted, self._line.waiting)))
        )
        if self._line.summary and self._is_whole:
            folded = set(self._folded)
            places = [entry.place for entry in windows.entries(db, self._digest) if entry.turn.key in folded]
            windows.fold(db, self._digest, places, self._tx.redact(self._line.summary, refusing=False))

    def _redacted(self, values: dict[str, Any]) -> Message:
        return self._tx.redact.message(turn_log.from_payload(json.dumps(values), None))
