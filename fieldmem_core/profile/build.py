"""The profile: the statements that a model is shown with every request."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np

from fieldmem_core.index.statements import IS_FIRM, KIND_CODES
from fieldmem_core.profile import standing
from fieldmem_core.recall.candidates import read_statements
from fieldmem_core.recall.request import filtered
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.statements import held
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.recall.statements.held import Held
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text import markup, truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.arrays import Ints, Mask
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.statements import LASTS, Profile, Statement

_WITHDRAWN = (
    0.5  # from this doubt on, a statement leaves it to the one that may replace it. One of health does not
)
_TOKENS_A_STATEMENT = 10  # on the low side, so that enough are fetched
_CHARACTERS_A_TOKEN = 4
_LONGEST_PINNED = 600  # characters
_MAX_MISSES = 4  # statements that may fail to fit before the profile counts as full


@dataclass(frozen=True, kw_only=True)
class Wanted:
    tokens: int
    loose_tokens: int
    """Up to this size it is filled with more than instructions, health and what is pinned."""
    now: checks.When | None = None
    speaker: str | None = None
    """Who is asking. If they have statements, those of other speakers are left out."""
    exclude: Collection[int] = ()
    """Keys of records that the model sees anyway."""
    as_of: checks.When | None = None
    in_view: markup.InView = markup.NOTHING_IN_VIEW
    """It is chosen as ever, and then these statements are left out. So only what is new to it is written."""
    most_written: int | None = None
    """Tokens, if fewer than `tokens`."""


_Entry = list[Held]
"""A statement, and then the later ones that it is not shown without."""


def empty(space: str) -> Profile:
    return Profile("", [], 0, Receipt(space))


def up_to_date(space: SpaceHandle, tokens: int, speaker: str | None, now: checks.When | None) -> Profile:
    read_statements(space)
    return build(space, Wanted(tokens=tokens, loose_tokens=tokens, now=now, speaker=speaker))


def build(space: SpaceHandle, wanted: Wanted) -> Profile:
    """Of the statements that have been found so far."""
    if wanted.tokens <= 0:
        return empty(space.name)
    with space.view(wanted.now) as view:
        if not len(view.index.statements) and not view.index["pinned"].any():
            return empty(space.name)
        entries = _entries(view, wanted)
        zone = view.zone
    return _packed(entries, wanted, space.store.count_tokens, zone, space.name)


def _entries(view: View, wanted: Wanted) -> list[_Entry]:
    """In order of claim, and a few more than fit."""
    index = view.index
    visible = filtered(index, Filters(as_of=wanted.as_of), view.now, view.zone, own_only=True).visible
    current = Current.of(index, visible)
    showable = visible.copy()
    showable[index.slots.held(wanted.exclude)] = False
    is_pinned = showable & index["pinned"] & (index["successor"] == 0)
    most = wanted.tokens // _TOKENS_A_STATEMENT + 1
    pinned = top(index["at"], is_pinned, most, index["key"]).tolist() if is_pinned.any() else []
    is_unseen = (showable & ~is_pinned)[current.slots]
    is_listed = is_unseen & current.may_be_in_profile
    may_follow = is_listed | (is_unseen & index["person"][current.slots])
    firm, loose = _in_order(view, current, is_listed & _of_speaker(current, wanted.speaker), most)
    chosen = _about_enough(current, firm, wanted.tokens) + _about_enough(
        current, loose, wanted.loose_tokens - int(_sizes(current, firm).sum())
    )

    def later(positions: Sequence[int]) -> list[int]:
        return [new for old in positions for new in current.later(old) if may_follow[new]]

    later_than_pinned = (
        {slot: later(positions) for slot, positions in current.of_slots(pinned).items()} if pinned else {}
    )
    groups = [[position, *later([position])] for position in chosen]
    loaded = held.load(
        view, current, (position for group in (*later_than_pinned.values(), *groups) for position in group)
    )
    rows = view.by_key(index["key"][pinned].tolist()).values()
    wholes = [
        [_whole(row), *(loaded[new] for new in later_than_pinned.get(slot, ()))]
        for slot, row in zip(pinned, rows, strict=True)
    ]
    return wholes + [[loaded[position] for position in group] for group in groups]


def _in_order(view: View, current: Current, among: Mask, most: int) -> tuple[list[int], list[int]]:
    """The best of the firm statements (instructions, health, what is pinned), and the best of the rest."""
    table = current.statements
    kinds = table["kind"]
    is_withdrawn = (current.doubt >= _WITHDRAWN) & (kinds != KIND_CODES["health"])
    stands = (table["lasting"] >= LASTS) & ~(current.superseded | current.repeated | is_withdrawn)
    positions: Ints = np.flatnonzero(current.visible & among & (stands | table["pinned"]))
    field = standing.amplitudes(current, positions, view.now, view.store.settings)
    field[table["pinned"][positions]] = np.inf
    is_firm = IS_FIRM[kinds[positions]] | table["pinned"][positions]
    return positions[top(field, is_firm, most)].tolist(), positions[top(field, ~is_firm, most)].tolist()


def _of_speaker(current: Current, speaker: str | None) -> Mask:
    codes = current.index.codes["speaker"]
    speakers = current.index["speaker"][current.slots]
    is_theirs: Mask = speakers == codes.find(speaker)
    if speaker is None or not is_theirs.any():
        return np.ones(len(speakers), bool)
    is_theirs |= speakers == codes.find(None)
    return is_theirs


def _about_enough(current: Current, positions: list[int], tokens: int) -> list[int]:
    """It spares reading the messages of those that cannot fit."""
    return positions[: int(_sizes(current, positions).cumsum().searchsorted(tokens)) + _MAX_MISSES]


def _sizes(current: Current, positions: list[int]) -> Ints:
    """In tokens, on the low side."""
    sizes: Ints = (
        current.statements["stop"][positions] - current.statements["start"][positions]
    ) // _CHARACTERS_A_TOKEN
    return sizes


def _whole(row: RecordRow) -> Held:
    """A pinned memory, whatever it says."""
    statement = Statement(
        id=row.id,
        text=truncate.shorten(row.text, _LONGEST_PINNED),
        question=None,
        source=row.id,
        speaker=row.speaker,
        at=checks.to_datetime(row.at),
        kind="fact",
        attribute="other",
        pinned=True,
        dismissed=False,
        replaced_by=None,
    )
    return Held(statement, row, row.private, None)


class _Writer:
    def __init__(self, entries: Sequence[_Entry], zone: tzinfo) -> None:
        self._zone = zone
        self._speaker = markup.sole_speaker(part.record for entry in entries for part in entry)

    def those_that_fit(
        self, entries: Sequence[_Entry], wanted: Wanted, count: CountTokens
    ) -> Iterator[_Entry]:
        used = count(markup.profile([], self._speaker))
        seen: set[str] = set()
        misses = {True: 0, False: 0}  # by whether they are firm
        for entry in entries:
            if misses[_is_firm(entry[0])] >= _MAX_MISSES:
                continue
            new = [part for part in entry if part.statement.id not in seen]
            lines = [self._line(part, dated=_is_firm(part) and len(entry) > 1) for part in new]
            months = {
                markup.month(part.statement.at, self._zone) for part in new if not _is_firm(part)
            } - seen
            cost = sum(count(line) + 1 for line in (*lines, *months))
            if used + cost <= (wanted.tokens if _is_firm(entry[0]) else wanted.loose_tokens):
                used += cost
                seen.update(months, (part.statement.id for part in new))
                yield entry
            else:
                misses[_is_firm(entry[0])] += 1

    def write(self, entries: Sequence[_Entry]) -> tuple[str, list[Held]]:
        """The firm statements, dated if they may be in conflict; and then the others under their months."""
        parts = _newest_first({part.statement.id: part for entry in entries for part in entry}.values())
        linked = {part.statement.id for entry in entries if len(entry) > 1 for part in entry}
        firm = list(filter(_is_firm, parts))
        loose = [part for part in parts if not _is_firm(part)]
        lines = [self._line(part, dated=part.statement.id in linked) for part in firm]
        lines += markup.under_months(
            ((part.statement.at, self._line(part, dated=False)) for part in loose), self._zone
        )
        return markup.profile(lines, self._speaker), firm + loose

    def _line(self, part: Held, *, dated: bool) -> str:
        return markup.statement_line(
            part.record,
            part.shown,
            part.statement.at,
            self._zone,
            self._speaker,
            replaced=bool(part.successor),
            dated=dated,
        )


def _packed(
    entries: Sequence[_Entry], wanted: Wanted, count: CountTokens, zone: tzinfo, space: str
) -> Profile:
    writer = _Writer(entries, zone)
    unseen = (
        [part for part in entry if not wanted.in_view.shows(part.record.key, part.shown)]
        for entry in writer.those_that_fit(entries, wanted, count)
    )
    taken = [entry for entry in unseen if entry]
    while taken:
        text, shown = writer.write(taken)
        tokens = count(text)
        if tokens <= min(wanted.tokens, wanted.most_written or wanted.tokens):
            receipt = Receipt(space, private=any(part.private for part in shown))
            return Profile(text, [part.statement for part in shown], tokens, receipt)
        taken.pop()
    return empty(space)


def _is_firm(part: Held) -> bool:
    return part.statement.pinned or bool(IS_FIRM[KIND_CODES[part.statement.kind]])


def _newest_first(parts: Collection[Held]) -> list[Held]:
    """The sentences of one message keep their order."""
    return sorted(
        parts, key=lambda part: (-part.record.at, -part.record.key, len(part.statement.id), part.statement.id)
    )
