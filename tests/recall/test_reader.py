"""The built-in reader, and the 8-bit model for questions."""

import numpy as np
import pytest

from fieldmem_core import FieldMemory, ModelError
from fieldmem_core.models import hub, minilm
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.models.reader import model
from tests.helpers import FACTS, fill

CHAT = [
    ("Ines", "I keep thinking about getting a pet. Do you like pets?"),
    ("Tom", "I think a pet is a lot of work, to be honest."),
    ("Ines", "True. What's new with you?"),
    ("Tom", "Busy week at the office."),
    ("Tom", "We have a tortoise called Basil."),
    ("Ines", "My neighbour's pet barks all night."),
    ("Tom", "That pet shop on the corner has closed."),
]


@pytest.fixture
def read(monkeypatch):
    """The pairs that the reader has been given."""
    pairs, real = [], model.Reader.__call__
    monkeypatch.setattr(
        model.Reader, "__call__", lambda self, given: pairs.extend(given) or real(self, given)
    )
    return pairs


def chat(space):
    space.add_many([{"speaker": who, "text": text, "thread": "t", "at": "2024-05-08"} for who, text in CHAT])
    return space


def test_it_puts_the_answer_before_turns_that_only_share_the_questions_words(folder, read):
    asked = "Which pet does Tom have?"
    with FieldMemory(folder) as plain, FieldMemory(folder, reranker="builtin") as careful:
        assert "tortoise" not in chat(plain.space("s")).recall(asked)[0].text
        assert "tortoise" in careful.space("s").recall(asked)[0].text
    assert (
        asked,
        "8 may 2024, Tom: We have a tortoise called Basil. | after: Busy week at the office.",
    ) in read


def test_it_reads_nothing_where_the_field_is_sure_or_the_question_is_not_in_english(folder, read):
    with FieldMemory(folder, reranker="builtin") as memory:
        space = chat(fill(memory.space("s")))
        assert space.recall(FACTS["parrot"])[0].id == "parrot"
        assert space.recall("汤姆有什么宠物？")
    assert read == []


def test_it_is_not_shown_a_private_turn_of_another_space(folder, read):
    with FieldMemory(folder, reranker="builtin") as memory:
        ada = chat(memory.space("ada"))
        ada.add("hush", speaker="Ines", thread="t", at="2024-05-08 00:01", private=True)
        ada.add("We have a goldfish too.", speaker="Tom", thread="t", at="2024-05-08 00:02")
        memory.couple("ada", "bob")
        memory.space("bob").context("Which pet does Tom have?")
    assert "goldfish" in str(read) and "hush" not in str(read)


def test_a_score_does_not_depend_on_the_other_pairs_or_on_what_is_cut():
    long = ("why " * 10_000, "because " * 10_000)
    short = ("Where is the key?", "The key is under the pot.")
    assert model.shared_model()([long, short])[1] == model.shared_model()([short])[0]


def test_a_reader_that_cannot_be_downloaded_is_named_and_a_prompt_goes_on(folder, monkeypatch):
    monkeypatch.setattr(model, "SOURCE", model.SOURCE._replace(repository="not a name", revision="0"))
    monkeypatch.setattr(hub, "try_to_load_from_cache", _unless("not a name", hub.try_to_load_from_cache))
    monkeypatch.setattr(model, "shared_model", model.Reader)
    with FieldMemory(folder, reranker="builtin") as memory:
        with pytest.raises(ModelError, match="Cannot download the model not a name"):
            memory.warm_up()
        asked = [{"role": "user", "content": "Which pet does Tom have?"}]
        assert "tortoise" in chat(memory.space("s")).thread("new").prepare(asked).memory


def test_the_delta_is_small():
    assert model.DELTA.stat().st_size + model.GRAPH.stat().st_size < 5_000_000


def test_a_question_in_8_bits_compares_with_stored_vectors():
    embedder = Embedder("default")
    for text in FACTS.values():
        assert 0.98 < embedder.query(text) @ embedder.documents([text])[0] < 0.9999


def test_a_cache_without_the_8_bit_model_still_serves(monkeypatch, caplog):
    fetch = hub.Source.fetch

    def offline(source, file):
        if "quantized" in file:
            raise ModelError("No network.")
        return fetch(source, file)

    monkeypatch.setattr(hub.Source, "fetch", offline)
    loaded = minilm.MiniLM()
    assert np.array_equal(loaded.queries(["a key"]), loaded.documents(["a key"])) and "slower" in caplog.text


def _unless(repository, look_up):
    return lambda name, *others, **options: None if name == repository else look_up(name, *others, **options)
