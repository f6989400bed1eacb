"""Linking new statements to those of the same speaker that they may replace or repeat, or be replaced by."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.index.sittings import SITTING_GAP
from fieldmem_core.index.statements import ATTRIBUTE_CODES
from fieldmem_core.models.statements import finding, pairs
from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.models.statements.head import Head
from fieldmem_core.models.statements.pairs import Pair, Said
from fieldmem_core.models.statements.reader import Reading, reader
from fieldmem_core.store.tables import records, statements
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.statements import LINK, MOST_LINKS, VECTOR, StatementRow
from fieldmem_core.values import roles

# A new statement is compared with these, so that its cost does not grow with the space.
_LATEST = 1000
_LATEST_ON_ATTRIBUTE = 300
_LEAST_CHANCE = 0.02


class Found(NamedTuple):
    row: StatementRow
    record: RecordRow
    reading: Reading


def linked(db: Connection, space: int, new: Sequence[Found], head: Head) -> list[Found]:
    """The new statements with their links.

    A link to the n-th of them has the key −1 − n, until `with_keys`.
    """
    known = _known(db, space, {each.row.attribute for each in new})
    keys = [*(key for key, _, _ in known), *range(-1, -1 - len(new), -1)]
    attributes = [*(attribute for _, attribute, _ in known), *(each.row.attribute for each in new)]
    codes = np.array([ATTRIBUTE_CODES[attribute] for attribute in attributes])
    data = b"".join((*(vector for _, _, vector in known), *(each.row.vector for each in new)))
    vectors = head.centred(np.frombuffer(data, VECTOR).reshape(len(keys), -1).astype(np.float32))
    candidates = []
    for place, each in enumerate(new, len(known)):
        # Its own message's statements lie just before it, and are no candidates.
        end = place - sum(other.row.record == each.row.record for other in new[: place - len(known)])
        nearest = pairs.nearest(each.reading, vectors[:end], codes[:end])
        candidates.append({keys[other]: setting for other, setting in nearest.items()})
    others = read_again(db, {key for each in candidates for key in each if key > 0}, head)
    others |= {-1 - place: each for place, each in enumerate(new)}
    said = {key: Said(each.reading, reader().rarities) for key, each in others.items()}
    result = []
    for place, each in enumerate(new):
        rivals = {
            key: setting
            for key, setting in candidates[place].items()
            if _same_speaker(each.record, others[key].record)
        }
        compared = []
        for key, setting in rivals.items():
            old, later = (key, -1 - place) if is_later(each, others[key]) else (-1 - place, key)
            compared.append(
                Pair(said[old], said[later], setting, soon=_in_one_sitting(each.record, others[key].record))
            )
        links = sorted(
            zip(rivals, pairs.judge(compared, reader().weights), strict=True), key=lambda link: -max(link[1])
        )
        kept = [(key, *chances) for key, chances in links[:MOST_LINKS] if max(chances) >= _LEAST_CHANCE]
        result.append(each._replace(row=each.row._replace(links=np.array(kept, LINK).tobytes())))
    return result


def with_keys(links: bytes, keys: Sequence[int]) -> bytes:
    """`keys` are those that the new statements before this one were stored under."""
    resolved = np.frombuffer(links, LINK).copy()
    resolved["other"] = [keys[-1 - key] if key < 0 else key for key in resolved["other"].tolist()]
    return resolved.tobytes()


def read_again(db: Connection, keys: Collection[int], head: Head) -> dict[int, Found]:
    """Those of the stored statements that are still there."""
    rows = list(statements.by_key(db, keys).values())
    if not rows:
        return {}
    held = records.by_key(db, {key for row in rows for key in (row.record, row.question) if key})
    sentences = [
        Sentence(
            held[row.record].text[row.place : row.stop],
            finding.question_in(held[row.question].text) if row.question else "",
        )
        for row in rows
    ]
    vectors = np.array([np.frombuffer(row.vector, VECTOR) for row in rows], np.float32)
    readings = reader().read(sentences, vectors, head)
    return {
        row.key: Found(row, held[row.record], reading) for row, reading in zip(rows, readings, strict=True)
    }


def is_later(one: Found, other: Found) -> bool:
    return (one.record.at, one.record.key) > (other.record.at, other.record.key)


def _known(db: Connection, space: int, attributes: Collection[str]) -> list[tuple[int, str, bytes]]:
    """Oldest first."""
    found = statements.latest_vectors(db, space, _LATEST)
    for attribute in attributes if len(found) == _LATEST else ():
        found += statements.latest_vectors(db, space, _LATEST_ON_ATTRIBUTE, attribute)
    return sorted({row[0]: row for row in found}.values())


def _same_speaker(one: RecordRow, other: RecordRow) -> bool:
    return roles.name_of(one.speaker) == roles.name_of(other.speaker)


def _in_one_sitting(one: RecordRow, other: RecordRow) -> bool:
    return one.thread == other.thread and abs(one.at - other.at) <= SITTING_GAP
