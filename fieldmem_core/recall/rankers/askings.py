"""Turns that match a question well and tell nothing: its earlier askings, and "I don't know"."""

from typing import NamedTuple

import numpy as np

from fieldmem_core.models import intent
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.text import chunks
from fieldmem_core.values.arrays import Ints, Mask

_ASKS_THE_SAME = 0.6  # the cosine from which a question may be an earlier asking
_WORDED_THE_SAME = 0.8  # the same for a turn without a question mark
_ON_THE_MATTER = 0.4  # the cosine from which a reply is read
_SHORT = 0.86  # the trait for the length of 30 words


class Empty(NamedTuple):
    askings: Mask
    """These may still light their answers."""
    shrugs: Mask


def among(candidates: Candidates, slots: Ints) -> Empty:
    """Few turns are near enough to be read, and for most questions none."""
    found = Empty(np.zeros(len(slots), bool), np.zeros(len(slots), bool))
    dense = candidates.dense
    if dense is None:
        return found
    index = candidates.index
    traits = index.traits.values[slots]
    nearness = (dense.cosine[slots] - dense.floor) / (1 - dense.floor)
    is_reply = index["reply"][slots]
    is_short = traits["length"] <= _SHORT
    least = np.where(traits["asking_share"] > 0.9, _ASKS_THE_SAME, _WORDED_THE_SAME)
    may_ask = is_short & index["person"][slots] & (nearness >= least)
    follows_one = np.isin(index["before"][slots], slots[may_ask]) if may_ask.any() else False
    places = np.flatnonzero(may_ask | (is_short & is_reply & (follows_one | (nearness >= _ON_THE_MATTER))))
    if not len(places):
        return found
    rows = candidates.view.by_key(index["key"][slots[places]].tolist()).values()
    is_empty: dict[tuple[str, bool], bool] = {}
    for place, row in zip(places.tolist(), rows, strict=True):
        said = row.text, bool(is_reply[place])
        if said not in is_empty:
            is_empty[said] = _is_shrug(row.text) if is_reply[place] else _only_asks(row.text)
        (found.shrugs if is_reply[place] else found.askings)[place] = is_empty[said]
    return found


def _is_shrug(reply: str) -> bool:
    return intent.read(reply, by_assistant=True).unknown >= 0.6


def _only_asks(text: str) -> bool:
    """A task tells what the user wanted, and so is evidence."""
    kinds = intent.read(text)
    return len(chunks.sentences(text)) == 1 and kinds.remark + kinds.task < 0.3 and text[-1] not in ".。"
