"""Statements with their words, copied out of the store so that they can be used with no lock held."""

from collections.abc import Iterable
from typing import NamedTuple

from fieldmem_core.models.statements import finding
from fieldmem_core.models.statements.reader import KINDS
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import statements
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text import markup
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.statements import ATTRIBUTES, Statement, statement_id

_COLUMNS = (
    "key",
    "record",
    "question",
    "place",
    "start",
    "stop",
    "kind",
    "attribute",
    "pinned",
    "dismissed",
    "tidied",
)


class Held(NamedTuple):
    statement: Statement
    record: RecordRow
    private: bool
    """Its record is, or the question that it answers."""
    successor: str | None
    """The id of the memory whose statement has superseded it."""

    @property
    def shown(self) -> str:
        return markup.answer(self.statement.text, self.statement.question)


def load(view: View, current: Current, wanted: Iterable[int]) -> dict[int, Held]:
    """By position."""
    positions = list(dict.fromkeys(wanted))
    if not positions:
        return {}
    table = current.statements
    values = list(zip(*(table[name][positions].tolist() for name in _COLUMNS), strict=True))
    successors = {
        position: current.replaced_by(position) for position in positions if current.superseded[position]
    }
    later_records = {int(table["record"][later]) for later in successors.values() if later is not None}
    rows = view.by_key(
        {key for _, *keys in (each[:3] for each in values) for key in keys if key} | later_records
    )
    wordings = statements.wordings(view.db, [each[0] for each in values if each[-1]])
    held = {}
    for position, (key, record, question, place, start, stop, kind, attribute, pinned, dismissed, _) in zip(
        positions, values, strict=True
    ):
        row = rows[record]
        successor = replaced_by = row.superseded_by
        if (later := successors.get(position)) is not None:
            successor = rows[int(table["record"][later])].id
            replaced_by = statement_id(successor, int(table["place"][later]))
        statement = Statement(
            id=statement_id(row.id, place),
            text=wordings.get(key) or row.text[start:stop],
            question=finding.question_in(rows[question].text) if question and key not in wordings else None,
            source=row.id,
            speaker=row.speaker,
            at=to_datetime(row.at),
            kind=KINDS[kind],
            attribute=ATTRIBUTES[attribute],
            pinned=pinned,
            dismissed=dismissed,
            replaced_by=replaced_by,
        )
        held[position] = Held(
            statement, row, row.private or bool(question and rows[question].private), successor
        )
    return held
