"""A verdict of the ledger, with the question of each case that it was tried on."""

from dataclasses import dataclass

from fieldmem_core.inspection import cards
from fieldmem_core.lessons import propose
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import cases
from fieldmem_core.values.records import Verdict


@dataclass(frozen=True)
class Tried:
    verdict: Verdict
    questions: dict[str, str]
    """By the id of a case. One that was only passed to `propose` is not stored, and has none."""


def tried(space: SpaceHandle, id: str) -> Tried:
    verdict = propose.verdict(space, id)
    with space.read() as snapshot:
        stored = cases.by_id(snapshot.db, snapshot.key, [trial.case for trial in verdict.trials])
    return Tried(verdict, {id: cards.opening(row.to_case().question) for id, row in stored.items()})
