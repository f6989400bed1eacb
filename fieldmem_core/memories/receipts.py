"""What a model was shown: issuing receipts, and finding out when a caller has passed none.

A receipt says for certain. Without one, the question is recalled for again. In both cases the words that the
model wrote are checked too, since it may have seen a private memory by a way that no receipt covers.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.query import reading
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime import daemon
from fieldmem_core.runtime.open_store import Issued
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.text import markup
from fieldmem_core.text.telling import Telling, terms_in
from fieldmem_core.values import checks
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

USED = 0.1  # the confidence from which a recalled memory counts as used
_RELIED_ON = 0.4  # the confidence from which the best hit counts as the answer, whatever the reply's words
_TOKENS_A_MEMORY = 32  # with its date and speaker; on the low side, so that enough are fetched
_TOKENS_A_STATEMENT = 16
_RECALL_SECONDS = 10  # that a write waits for a recall; a new worker must load the embedder first
_COMPARED = 20  # private memories that one text is compared with


def most_that_fit(budget: int) -> int:
    """How many memories a budget of tokens can show."""
    return budget // _TOKENS_A_MEMORY + 3


def most_statements(budget: int) -> int:
    return budget // _TOKENS_A_STATEMENT + 1


def of_hits(space: str, hits: Sequence[Hit]) -> Receipt:
    own = [hit for hit in hits if hit.space == space]
    return Receipt(
        space,
        shown=tuple(hit.id for hit in own),
        used=tuple(hit.id for hit in own if hit.confidence >= USED),
        private=any(hit.private for hit in hits),
        _relied_on=tuple(hit.id for hit in own[:1] if hit._may_answer and hit.confidence >= _RELIED_ON),
    )


def of_tool_results(space: str, results: Iterable[str]) -> Receipt:
    """What `search_memory` showed. Its results carry their own receipt: each line's id and label."""
    by_result = [markup.search_lines_in(result) for result in results]
    lines = [line for each in by_result for line in each]
    best = tuple(line.id for each in by_result for line in each[:1] if line.id)
    ids = dict.fromkeys(line.id for line in lines if line.id)
    return Receipt(space, shown=tuple(ids), private=any(line.private for line in lines), _relied_on=best)


def before_recall(space: SpaceHandle) -> SpaceRow:
    """For `keep`. It needs no SQL, and may be older than the space is."""
    with space.store.cache.last_seen(space.name) as indexed:
        return indexed.row


def keep(
    space: SpaceHandle, question: str, receipt: Receipt, before: SpaceRow, thread: str | None = None
) -> None:
    """Keep a receipt in this process, which spares `recover` a second recall.

    A turn with tool rounds has several prompts, so a thread's receipts add up until they are discarded.
    Otherwise the latest says what was shown, but what was private before may still be in the model's view.
    """
    issued = Issued(receipt, before)
    earlier = kept(space, question, thread)
    if earlier and thread is not None:
        issued = Issued(earlier.receipt | receipt, earlier.space)
    elif earlier and earlier.receipt.private:
        issued = Issued(replace(receipt, private=True), before)
    space.store.receipts.put(_digest(space, question, thread), issued)


def kept(space: SpaceHandle, question: str, thread: str | None = None) -> Issued | None:
    return space.store.receipts.get(_digest(space, question, thread))


def discard(space: SpaceHandle, question: str, thread: str) -> None:
    space.store.receipts.discard(_digest(space, question, thread))


def is_outdated(snapshot: Snapshot, issued: Issued) -> bool:
    """Another worker may have had the same question since, and been shown a newer private memory."""
    version = issued.space.version if issued.space.key == snapshot.key else 0
    return records.any_private(snapshot.db, snapshot.key, changed_after=version)


def recover(
    space: SpaceHandle, question: str, written: str, thread: str | None = None, shared: Sequence[str] = ()
) -> Receipt:
    """What a model was shown for a question, in this process or another. It may recall, so hold no lock.

    Args:
        written: What the model made of it.
        shared: The further spaces that its prompt recalled from.
    """
    issued = kept(space, question, thread)
    with space.read() as snapshot:
        if issued and not is_outdated(snapshot, issued):
            return issued.receipt
        is_privacy_at_stake = spaces_with_private(snapshot, shared)
    if is_privacy_at_stake and reading.may_lean_back(question):
        # What it was shown depended on the turns before it, and on who asked, which are not known here.
        return _recovered(space, question, written, issued, (), False) | Receipt(space.name, private=True)
    receipt = _recovered(space, question, written, issued, shared, bool(is_privacy_at_stake))
    if (
        is_privacy_at_stake
        and not receipt.private
        and (thread is not None or reading.asks_for_profile(question))
    ):
        return replace(receipt, private=_profile_may_be_private(space))
    return receipt


def _profile_may_be_private(space: SpaceHandle) -> bool:
    """Which statements fitted into the prompt is not known, so any that could have counts."""
    if not space.settings.profile_tokens:
        return False
    with space.view() as view:
        index = view.index
        visible = index.visible(view.now, deep=False) & index.own
        current = Current(index, visible)
        could_be_shown = current.may_be_in_profile.copy()
        could_be_shown[current.edges.new] = True
        return bool(
            (visible & index["private"] & index["pinned"]).any()
            or (current.visible & current.private & could_be_shown).any()
        )


def _recovered(
    space: SpaceHandle,
    question: str,
    written: str,
    issued: Issued | None,
    shared: Sequence[str],
    is_privacy_at_stake: bool,
) -> Receipt:
    settings = space.settings
    k = min(most_that_fit(settings.context_tokens), checks.MAX_K)
    request = Request(question, k, settings.ranking, rerank=False)
    if not is_privacy_at_stake:  # then a write does not wait for any model
        return _likely(space, replace(request, query=f"{question} {written}", by_keyword=True))
    try:
        receipt = daemon.start(partial(_recall_again, space, request, written, shared)).result(
            _RECALL_SECONDS
        )
    except (ModelError, TimeoutError) as error:
        log.warning("Cannot work out what a model was shown, so what it wrote is private. %r", error)
        receipt = Receipt(space.name, private=True)
    return issued.receipt | receipt if issued else receipt


def spaces_with_private(snapshot: Snapshot, shared: Sequence[str] = ()) -> list[str]:
    """Those of this space and the shared ones that hold anything private."""
    spaces = (snapshot, *map(snapshot.of_space, shared))
    return [each.name for each in spaces if records.any_private(each.db, each.key)]


def repeated_in(
    space: SpaceHandle, text: str, question: str = "", among: Sequence[str] | None = None
) -> Receipt:
    """The private memories that a model's text gives away.

    Args:
        question: Its words prove nothing.
        among: The spaces whose memories are compared; by default this one.
    """
    if among is None:
        with space.read() as snapshot:
            among = spaces_with_private(snapshot)
    said = terms_in(text) - terms_in(question)
    given_away = {name: _given_away(space.sibling(name), said) for name in among}
    return Receipt(space.name, shown=tuple(given_away.get(space.name, ())), private=any(given_away.values()))


def _given_away(space: SpaceHandle, said: frozenset[int]) -> list[str]:
    """The ids of the private memories that these terms repeat.

    Private replies are mostly phrases, and do not count.
    """
    terms = np.array(list(said), np.int64)
    with space.view() as view:
        index = view.index
        found = index.postings.lookup(terms, index["live"] & index.own)
        private = index["private"][found.slot]
        is_reply = index["assistant"][found.slot] & (index["thread"][found.slot] != 0)
        rarity = 1 / np.bincount(found.term)[found.term]
        overlap = np.bincount(found.slot, rarity * (private & ~is_reply), len(index))
        rows = view.by_key(index["key"][top(overlap, overlap > 0, _COMPARED, index["key"])].tolist())
    public = set(terms[found.term[~private]].tolist())
    return [row.id for row in rows.values() if Telling.of(row.text).given_away_by(said, public)]


def _digest(space: SpaceHandle, question: str, thread: str | None) -> bytes:
    return space.store.database.digest(space.name, thread, question.strip())


def _recall_again(space: SpaceHandle, request: Request, written: str, shared: Sequence[str]) -> Receipt:
    """Also by what was written, since a follow-up such as "and then?" does not say what it was about."""
    settings = space.settings
    by_answer = search(space, replace(request, query=written), shared)
    budget = settings.context_tokens + settings.profile_tokens
    request = replace(
        request,
        k=min(most_that_fit(budget), checks.MAX_K),
        intent=None,
        abstain_below=settings.abstain_below,
        statements=most_statements(budget),
    )
    likely_private = [hit for hit in by_answer if hit.private and hit.confidence >= USED]
    return _likely(space, request, shared) | of_hits(space.name, likely_private)


def _likely(space: SpaceHandle, request: Request, shared: Sequence[str] = ()) -> Receipt:
    """Of what a recall gives, all that is private or likely to have mattered."""
    hits = search(space, request, shared) if request.query.strip() else []
    hits += [later for hit in hits for later in hit._later]
    return of_hits(space.name, [hit for hit in hits if hit.private or hit.confidence >= USED])
