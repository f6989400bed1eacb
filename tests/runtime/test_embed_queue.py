"""An embedder that hangs, takes few texts at a time, or is not the store's."""

import threading

import numpy as np
import pytest

from fieldmem_core import BusyError, ConfigError, FieldMemory, ModelError
from fieldmem_core.adapting import Binding
from fieldmem_core.store.sql.database import write_meta
from tests.helpers import ROOT, by_words, fill, ids, run_python


@pytest.fixture
def hanging():
    """An embedder that never answers for a text with "stuck" in it, until the test ends."""
    released = threading.Event()

    def embed(texts):
        if any("stuck" in text for text in texts):
            embed.is_stuck.set()
            released.wait()
        return by_words(texts)

    embed.is_stuck = threading.Event()
    yield embed
    released.set()


def test_others_are_served_while_one_users_text_hangs(folder, hanging):
    with FieldMemory(folder, embedder=hanging) as memory:
        binding = Binding(memory, space_from="user", timeout=0.01)
        ada = memory.space("ada")
        ada.add("This one is stuck")
        assert hanging.is_stuck.wait(60)
        for _ in range(20):
            with pytest.raises(BusyError):
                binding.guarded(lambda: ada.recall("stuck"), None, ada)
        binding._timeout.seconds = 60
        for number in range(40):
            other = fill(memory.space(f"user-{number}"))
            assert ids(binding.guarded(lambda space=other: space.recall("parrot", 1), None, other)) == [
                "parrot"
            ]
        memory._store._has_written = False


def test_indexing_gives_up_on_a_call_and_goes_on_with_other_spaces(folder, hanging):
    with FieldMemory(folder, embedder=hanging, embed_timeout=1) as memory:
        memory._store.wake_outbox = lambda: None
        memory.space("ada").add("This one is stuck")
        fill(memory.space("bob"))
        with pytest.raises(ModelError, match="did not answer") as raised:
            memory.flush()
        assert raised.value.code == "timeout" and memory.stats().unembedded == 1


@pytest.mark.parametrize("ending", ["", "memory.close()"])
def test_a_program_ends_while_its_embedder_hangs(folder, ending):
    code = f"""
        import sys, threading
        from fieldmem_core import FieldMemory
        from fieldmem_core.runtime import patience
        patience._ENDING_SECONDS = 0.2
        is_stuck = threading.Event()
        hangs = lambda _: (is_stuck.set(), threading.Event().wait())
        memory = FieldMemory(sys.argv[1], embedder=hangs, embed_timeout=999)
        memory.space("ada").add("I adopted a parrot")
        is_stuck.wait()
        {ending}
    """
    run_python(code, folder, cwd=ROOT)
    with FieldMemory(folder, embedder=by_words) as memory:
        assert memory.space("ada").recall("parrot")


@pytest.mark.parametrize("most", [96, 10])
def test_an_embedder_gets_full_batches_of_at_most_the_setting(folder, most):
    sizes = []

    def limited(texts):
        assert len(texts) <= most
        sizes.append(len(texts))
        return by_words(texts)

    with FieldMemory(folder, embedder=limited, **({} if most == 96 else {"embed_batch": most})) as memory:
        ada = memory.space("ada")
        ada.add_many([*({"text": f"note {n}"} for n in range(1000)), {"text": "Many words here. " * 5300}])
        assert ada.recall("note 7") and memory.stats().unembedded == 0
        assert len(sizes) < 2000 / most + 5
        memory._store._has_written = False


@pytest.mark.parametrize("has_probe", [True, False], ids=["by its probe", "from before there were probes"])
def test_another_embedder_of_the_same_name_and_width_is_refused(folder, has_probe):
    one, other = (lambda texts, n=n: np.roll(by_words(texts), n, axis=1) for n in (0, 7))
    with FieldMemory(folder, embedder=one) as memory:
        fill(memory.space("ada")).recall("parrot")
        if not has_probe:
            with memory._store.database.write() as db:
                write_meta(db, probe=None)
    with pytest.raises(ConfigError, match="other vectors") as raised:
        FieldMemory(folder, embedder=other)
    assert raised.value.code == "embedder_mismatch"
    for embedder, reembed in ((one, False), (other, True), (other, False)):
        with FieldMemory(folder, embedder=embedder, reembed=reembed) as memory:
            assert ids(memory.space("ada").recall("a parrot called Biscuit", 1, ranking="vector")) == [
                "parrot"
            ]


def test_one_that_is_down_when_the_store_opens_is_compared_at_its_first_use(folder):
    def make(shift, outages):
        return lambda texts: outages.pop() / 0 if outages else np.roll(by_words(texts), shift, axis=1)

    with FieldMemory(folder, embedder=make(0, [])) as memory:
        fill(memory.space("ada")).recall("parrot")
    with (
        FieldMemory(folder, embedder=make(7, [1])) as memory,
        pytest.raises(ConfigError, match="other vectors"),
    ):
        memory.space("ada").recall("parrot")


def test_a_fake_that_gives_random_vectors_is_taken_for_itself(folder):
    chance = np.random.default_rng(0)
    for _ in range(2):
        with FieldMemory(folder, embedder=lambda texts: chance.normal(size=(len(texts), 16))) as memory:
            assert fill(memory.space("ada")).recall("parrot")
