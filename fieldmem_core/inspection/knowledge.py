"""What is known of the user: the profile, and the statements that are not in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldmem_core.inspection import cards
from fieldmem_core.inspection.cards import Card
from fieldmem_core.profile import build as profiles
from fieldmem_core.recall.candidates import read_statements
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.statements import held
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import blocks, records
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.arrays import Mask
from fieldmem_core.values.statements import LASTS, SUPERSEDED, Statement, parse_statement_id

_LIKELY = 0.5  # the chance of having been replaced from which a statement leaves the profile
_MOST_REPLACED = 3  # that are shown with a statement


@dataclass(frozen=True)
class Replaced:
    text: str
    card: Card
    is_sure: bool


@dataclass(frozen=True, kw_only=True)
class Known:
    """A statement, or a pinned memory as a whole."""

    statement: Statement
    source: Card
    words: str
    """As they stand in the source. An LLM may have tidied the statement's own text."""
    span: tuple[int, int]
    revision: int
    """Of the source."""
    replaced: list[Replaced]
    is_outdated: bool
    """A later statement has replaced it, or is likely to have. `undo` keeps it in force."""


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    profile: list[Known]
    tokens: int
    others: list[Known]
    """The newest first."""
    more: bool
    blocks: dict[str, str]
    speakers: list[str]
    is_reading: bool
    """Some memories are yet to be read for statements."""


def knowledge(space: SpaceHandle, speaker: str | None, limit: int) -> Knowledge:
    read_statements(space)
    return found_so_far(space, speaker, limit)


def found_so_far(space: SpaceHandle, speaker: str | None, limit: int) -> Knowledge:
    tokens = space.settings.profile_tokens
    profile = profiles.build(space, profiles.Wanted(tokens=tokens, loose_tokens=tokens, speaker=speaker))
    with space.view() as view:
        index = view.index
        current = Current.of(index, index.visible(view.now, deep=False))
        in_profile = _in_profile(view, current, profile.statements)
        listed = _worth_listing(current)
        speakers = index["speaker"][current.slots]
        names = {index.codes["speaker"].names[code] for code in np.unique(speakers[listed]).tolist()}
        if speaker:
            listed &= speakers == index.codes["speaker"].find(speaker)
        listed[list(in_profile.values())] = False
        others = top(index["at"][current.slots], listed, limit, current.statements["record"]).tolist()
        known = _described(view, current, [*in_profile.values(), *others])
        shown = {id: known[position] for id, position in in_profile.items()} | _wholes(
            view, profile.statements
        )
        return Knowledge(
            profile=[shown[each.id] for each in profile.statements if each.id in shown],
            tokens=profile.tokens,
            others=[known[position] for position in others],
            more=int(listed.sum()) > limit,
            blocks=blocks.read(view.db, view.key),
            speakers=sorted(filter(None, names)),
            is_reading=any(index.statements.unread.values()),
        )


def _worth_listing(current: Current) -> Mask:
    table = current.statements
    is_marked = table["pinned"] | table["dismissed"]
    listed: Mask = current.exists & ((table["lasting"] >= LASTS) | is_marked)
    listed[current.edges.new] = True
    return listed


def _in_profile(view: View, current: Current, shown: Sequence[Statement]) -> dict[str, int]:
    """By id, the positions of those that are still there, less the pinned memories."""
    table = current.statements
    sources = view.by_id({each.source for each in shown})
    positions = {}
    for each in shown:
        parsed = parse_statement_id(each.id)
        if parsed and each.id != each.source and each.source in sources:
            is_it = (table["record"] == sources[each.source].key) & (table["place"] == parsed[1])
            for position in np.flatnonzero(is_it & table["live"]).tolist():
                positions[each.id] = position
    return positions


def _wholes(view: View, shown: Sequence[Statement]) -> dict[str, Known]:
    """By id, the pinned memories."""
    pinned = {each.id: each for each in shown if each.id == each.source}
    return {
        id: _known(view, pinned[id], row, (0, len(row.text)), [], is_outdated=False)
        for id, row in view.by_id(pinned).items()
    }


def _described(view: View, current: Current, positions: Sequence[int]) -> dict[int, Known]:
    table = current.statements
    edges = current.edges
    is_wanted = np.isin(edges.new, positions) & (edges.replaces >= _LIKELY)
    is_wanted &= table["lasting"][edges.old] >= LASTS  # a passing remark is not worth listing as replaced
    pairs = list(zip(*(column[is_wanted].tolist() for column in edges[:3]), strict=True))
    loaded = held.load(view, current, [*positions, *(old for old, _, _ in pairs)])
    superseded = records.predecessors(view.db, list({loaded[each].record.key for each in positions}))

    known = {}
    for position in positions:
        statement, row, _, _ = loaded[position]
        # What a caller or a correction in the chat has superseded, and then what the model finds replaced.
        replaced = {
            old.key: Replaced(cards.opening(old.text), cards.of(view, old), True)
            for old in superseded
            if old.successor == row.key and old.superseded_by
        }
        for old, new, chance in pairs:
            if new == position:
                earlier = loaded[old]
                found = Replaced(earlier.shown, cards.of(view, earlier.record), chance >= SUPERSEDED)
                replaced.setdefault(earlier.record.key, found)
        span = int(table["start"][position]), int(table["stop"][position])
        is_outdated = bool(current.doubt[position] >= _LIKELY)
        known[position] = _known(view, statement, row, span, list(replaced.values()), is_outdated=is_outdated)
    return known


def _known(
    view: View,
    statement: Statement,
    source: RecordRow,
    span: tuple[int, int],
    replaced: list[Replaced],
    *,
    is_outdated: bool,
) -> Known:
    return Known(
        statement=statement,
        source=cards.of(view, source),
        words=source.text[slice(*span)],
        span=span,
        revision=source.revision,
        replaced=replaced[:_MOST_REPLACED],
        is_outdated=is_outdated,
    )
