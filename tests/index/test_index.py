"""The index in memory, against a fresh load and against rank-bm25."""

import itertools
from datetime import date

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from fieldmem_core import FieldMemory
from fieldmem_core.index.postings import K1, B, Postings, idf
from fieldmem_core.index.slots import Slots
from fieldmem_core.text import analysis, terms
from fieldmem_core.text.chunks import chunks
from tests.helpers import FACTS, by_words, fill, ids

WORDS = ["apple", "river", "stone", "cloud", "piano", "tiger"]


def test_incremental_bm25_agrees_with_rank_bm25():
    random = np.random.default_rng(0)
    corpus = [
        list(random.choice(WORDS + [f"w{n}" for n in range(60)], random.integers(1, 30))) for _ in range(600)
    ]
    postings = Postings()
    for document in corpus:
        postings.extend(
            [analysis.analyse("the " + " ".join(document), None, {}, date.min, document=True).postings]
        )
        postings.settle()
    reference = BM25Okapi(corpus, k1=K1, b=B)
    reference.idf = {word: idf(sum(word in d for d in corpus), len(corpus)) for word in WORDS}
    ours = postings.keywords([terms.word_term(word) for word in WORDS[:3]], np.ones(len(corpus), bool)).bm25
    np.testing.assert_allclose(ours, reference.get_scores(WORDS[:3]), rtol=1e-4)


def test_an_index_that_caught_up_answers_like_a_fresh_one(folder):
    step = st.tuples(
        st.sampled_from(["add", "add", "add", "update", "forget"]),
        st.integers(0, 7),
        st.sampled_from(["t1", "t2", None]),
        st.integers(0, 5),
    )
    names = map(str, itertools.count())
    with FieldMemory(folder) as live, FieldMemory(folder) as fresh:

        @settings(max_examples=20)
        @given(st.lists(step, min_size=3, max_size=14))
        def check(steps):
            space = live.space(next(names))
            for number, (action, id, thread, hour) in enumerate(steps):
                text = f"{WORDS[number % 6]} {WORDS[id % 6]} {number}"
                if action == "forget":
                    space.forget(str(id))
                elif space.get(str(id)):
                    space.update(str(id), text)
                else:
                    space.add(text, id=str(id), thread=thread, at=hour * 4 * 3600)
                space.recall("apple")
            a, b = (
                {h.id: h.score for h in m.space(space.name).recall("apple river", now=0)}
                for m in (live, fresh)
            )
            assert a.keys() == b.keys()
            np.testing.assert_allclose(list(a.values()), [b[id] for id in a], rtol=1e-3, atol=1e-4)

        check()


def test_the_cache_keeps_to_its_bound(folder):
    with FieldMemory(folder, cache_mb=1) as memory:
        for number in range(80):
            assert ids(fill(memory.space(str(number))).recall(FACTS["tax"], 1)) == ["tax"]
        assert 0 < memory._store.cache.nbytes <= 1 << 20
        assert ids(memory.space("0").recall(FACTS["tax"], 1)) == ["tax"]


@given(
    st.text(st.sampled_from("ab .!\n成é😀。"), min_size=1, max_size=400).filter(str.strip), st.integers(8, 60)
)
def test_chunks_lose_nothing_and_keep_to_their_size(text, size):
    pieces = chunks(text, size)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(len(piece.encode()) <= size for piece in pieces)


@given(st.lists(st.tuples(st.booleans(), st.lists(st.integers(1, 30), unique=True))))
def test_slots_behave_as_a_dictionary(steps):
    slots, expected, given_out = Slots(), {}, 0
    for adds, keys in steps:
        if adds:
            new = [key for key in keys if key not in expected]
            slots.add(np.array(new, int), given_out)
            expected |= {key: slot for slot, key in enumerate(new, given_out)}
            given_out += len(new)
        else:
            assert set(slots.remove(keys)) == {expected.pop(key) for key in keys if key in expected}
        assert len(slots) == len(expected)
        assert [slots.get(key) for key in range(32)] == [expected.get(key) for key in range(32)]
        assert slots.held(range(32)).tolist() == [expected[key] for key in sorted(expected)]


def test_terms_that_share_a_bucket_are_told_apart():
    one, other = 4 << 32 | 8, 8 << 32 | 4
    postings = Postings()
    postings.extend([np.array([(term, 1)], analysis.POSTING).tobytes() for term in [one, other] * 600])
    postings.settle()
    assert postings.lookup([one], np.ones(1200, bool)).slot.tolist() == list(range(0, 1200, 2))


def test_a_space_that_outgrows_the_cache_keeps_only_sketches_of_its_vectors(folder):
    def embed(texts):
        return np.tile(by_words(texts), 16)

    with FieldMemory(folder, embedder=embed, cache_mb=1) as memory:
        space = fill(memory.space("s"))
        for count in (0, 500):
            space.add_many([{"text": f"Parcel {n} went to depot {n % 17}"} for n in range(count)])
            assert ids(space.recall(FACTS["parrot"], 1)) == ["parrot"]
            with space._handle.view() as view:
                assert (view.index.vectors is None) == (view.index.sketches is not None) == bool(count)
        memory._store._has_written = False
