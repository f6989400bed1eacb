"""The lines of an export that hold a space's threads: what each has seen, and its window."""

import json
from collections.abc import Iterator, Mapping

from fieldmem_core.exchange import export_schema as schema
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import threads, turns, windows


def key_of(snapshot: Snapshot) -> schema.DigestKey | None:
    if not threads.of_space(snapshot.db, snapshot.name):
        return None
    return schema.DigestKey(secret=snapshot.digest_key.secret.hex(), label=snapshot.digest_key.label)


def lines(snapshot: Snapshot, ids: Mapping[int | None, str], names: set[str]) -> Iterator[schema.Line]:
    """`ids` are those of the records by key, and `names` those of the threads that any record names."""
    db = snapshot.db
    key = snapshot.digest_key
    named = {key.thread(name): name for name in names}
    erased_until = threads.of_space(db, snapshot.name)
    for thread in sorted(erased_until, key=key.masked):
        window = windows.state(db, thread)
        yield schema.Thread(
            digest=key.masked(thread).hex(),
            name=named.get(thread),
            summary=window.summary,
            waiting=json.loads(window.waiting or "[]"),
        )
        revised = turns.revised_digests(db, thread)
        seen = turns.of_thread(db, thread)
        numbers: dict[int | None, int] = {turn.key: number for number, turn in enumerate(seen)}
        for turn in seen:
            yield schema.Turn(
                digest=turn.digest.hex(),
                id_digest=key.masked(turn.id_digest).hex() if turn.id_digest else None,
                revised=sorted({digest.hex() for digest in revised.get(turn.key, ())}),
                memory=ids.get(turn.record),
                spoken=turn.spoken,
                tool=turn.tool,
                withdrawn=turn.withdrawn,
                cut=turn.cut,
                erased=turn.key <= erased_until[thread],
                parent=numbers.get(turn.parent),
                abandoned=turn.abandoned,
                prompted=turn.inserted is not None,
            )
        for entry in windows.entries(db, thread, folded_too=True):
            message = json.loads(entry.payload)
            yield schema.InWindow(
                turn=numbers[entry.turn.key], folded=bool(entry.turn.folded), message=message
            )
